# Every key of format 1, as tfguard 0.1.0 read it. Never edit this file.
version   = 1
extends   = ["builtin:default"]
final     = true
mode      = "enforce"
pin_style = "patch"
roots     = ["app", "legacy/**"]
reusable  = ["modules/**"]

allowed_namespaces = ["hashicorp", "acme*"]
allowed_hosts      = ["registry.terraform.io"]

provider "hashicorp/random" {
  pin    = "~> 3.6"
  allow  = ">= 3.6, < 4.0"
  reason = "Tested by the platform team."
}

provider "*/null" {
  deny = true
}

rule "quoted-type" {
  level = "error"
}

waiver "unpinned-provider" {
  paths     = ["legacy/**"]
  providers = ["hashicorp/time"]
  until     = "2999-03-31"
  reason    = "Being retired."
}
