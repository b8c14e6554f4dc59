//! Tests of foresight.
