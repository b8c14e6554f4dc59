//! What each release of Terraform and OpenTofu brought or removed.
