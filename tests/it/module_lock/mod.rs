//! Tests of module_lock.
