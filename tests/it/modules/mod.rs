//! Modules and the version of Terraform: rules, policy and upgrades.
