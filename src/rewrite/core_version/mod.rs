//! Rewrites code for another release of Terraform.
