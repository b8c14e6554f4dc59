# An organisation's policy. Point TFGUARD_POLICY at it on laptops and in pipelines.
version = 1
extends = ["builtin:strict"]
mode    = "enforce"

# A repository's own policy and TFGUARD_MODE may tighten what follows, but not loosen it.
final = true

# Providers come from these namespaces and hosts only.
allowed_namespaces = ["hashicorp", "examplecorp"]
allowed_hosts      = ["registry.terraform.io", "registry.opentofu.org", "*.example.com"]

provider "hashicorp/aws" {
  allow  = ">= 5.40, < 7.0"
  reason = "Older releases lack the tagging behaviour that cost reports rely on."
}

provider "hashicorp/template" {
  deny   = true
  reason = "It has no build for our arm64 runners."
}

module "github.com/oldcorp/*" {
  deny   = true
  reason = "Nobody maintains these."
}

terraform {
  allow = ">= 1.9, < 2.0"
}
