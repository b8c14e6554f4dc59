//! Installs the releases that the module lock names.
