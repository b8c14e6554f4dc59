replacement "resource.random_id.b64" {
  advice = "read `b64_url` instead"
}
