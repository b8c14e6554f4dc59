# A repository's policy. Save it as .tfguard.hcl at the top; paths are relative to it.
version = 1

# These get a lower bound and never an upper one, whatever they look like.
reusable = ["modules/**"]

# Pins taken from the lock file allow patch releases only.
pin_style = "patch"

provider "hashicorp/helm" {
  pin    = "~> 2.12"        # written into roots that have no constraint
  allow  = ">= 2.12, < 3.0" # no root may allow or lock anything else
  reason = "Our add-on modules use helm 2 syntax."
}

rule "unbounded-provider" {
  level = "error"
}

# The findings come back on the day after `until`.
waiver "unpinned-provider" {
  paths  = ["legacy/**"]
  until  = "2027-03-31"
  reason = "Being retired."
}
