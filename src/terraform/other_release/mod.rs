//! Finds another release of Terraform on this machine.
