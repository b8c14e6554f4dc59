major "3" {
  guide = "https://github.com/hashicorp/terraform-provider-tls/blob/v3.0.0/CHANGELOG.md"
}

major "4" {
  guide = "https://github.com/hashicorp/terraform-provider-tls/blob/v4.0.0/CHANGELOG.md"
}

replacement "resource.tls_cert_request.key_algorithm" {
  advice = "delete it, as the algorithm is read from `private_key_pem`"
}

replacement "resource.tls_locally_signed_cert.ca_key_algorithm" {
  advice = "delete it, as the algorithm is read from `ca_private_key_pem`"
}

replacement "resource.tls_self_signed_cert.key_algorithm" {
  advice = "delete it, as the algorithm is read from `private_key_pem`"
}
