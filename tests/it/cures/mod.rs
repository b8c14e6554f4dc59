//! Tests of cures.
