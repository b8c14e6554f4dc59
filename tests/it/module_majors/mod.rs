//! Tests of module_majors.
