//! Moving to a new release.

mod roots;
