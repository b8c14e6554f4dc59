mock_data "google_compute_zones" {
  defaults = { names = ["us-central1-a", "us-central1-b", "us-central1-c"] }
}
