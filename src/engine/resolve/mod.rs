//! Finds the releases that `fix --resolve` pins.
