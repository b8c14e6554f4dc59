major "2" {
  pin   = "~> 2.12"
  guide = "https://registry.terraform.io/providers/hashicorp/helm/latest/docs/guides/v2-upgrade-guide"
}

major "3" {
  guide = "https://registry.terraform.io/providers/hashicorp/helm/latest/docs/guides/v3-upgrade-guide"
}

replacement "provider.registry" {
  advice = "list the registries in `registries = [{ url = ... }]`"
}
