# The schemas tell the rest: blocks become objects and lists, and `metadata` one object.

rename "provider.registry" { to = "registries" }

# helm 2 accepts these blocks and never reads them.
delete "data.helm_template.set_string" {}

# helm 2 applies settings in the order of a hash, and in helm 3 the last one wins.
distinct "{resource.helm_release,data.helm_template}.{set,set_sensitive}" { by = "name" }

note "resource.helm_release" {
  text = "The first plan updates every helm_release in place, because helm 3 stores empty lists and the order of `set` differently. Applying it runs a Helm upgrade, and the next plan is empty. After that helm 2 cannot read the state, so keep a backup. A release last applied with helm 2.0 must be applied with 2.17 first."
}
