//! The files of Terraform Stacks.
