//! Moves Terraform itself.
