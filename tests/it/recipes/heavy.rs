//! The built-in recipes on the large providers' real builds. `scripts/test --heavy` runs these.
