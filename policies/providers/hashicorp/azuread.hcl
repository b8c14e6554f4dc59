major "3" {
  guide = "https://registry.terraform.io/providers/hashicorp/azuread/latest/docs/guides/3.0-upgrade-guide"
}
