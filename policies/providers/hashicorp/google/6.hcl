# Renames

rename "resource.google_alloydb_cluster.network" { to = "network_config.network" }
rename "resource.google_integrations_client.create_sample_workflows" { to = "create_sample_integrations" }

# Values that take another form

convert "resource.google_project.skip_delete" {
  to = { deletion_policy = tobool(value) == true ? "ABANDON" : "DELETE" }
}

convert "resource.google_sql_database_instance.settings.ip_configuration.require_ssl" {
  to = { ssl_mode = value == null ? null : tobool(value) ? "TRUSTED_CLIENT_CERTIFICATE_REQUIRED" : null }
}

convert "resource.google_storage_bucket.lifecycle_rule.condition.no_age" {
  to = { send_age_if_zero = tobool(value) != true }
}

# Changed defaults

default "provider.add_terraform_attribution_label" { value = false }
default "resource.google_active_directory_domain.deletion_protection" { value = false }
default "resource.google_cloud_run_v2_job.deletion_protection" { value = false }
default "resource.google_cloud_run_v2_service.deletion_protection" { value = false }
default "resource.google_folder.deletion_protection" { value = false }
default "resource.google_project.deletion_policy" { value = "DELETE" }
default "resource.google_redis_cluster.deletion_protection_enabled" { value = false }
default "resource.google_compute_region_backend_service.connection_draining_timeout_sec" { value = 0 }
default "resource.google_compute_region_backend_service.backend.balancing_mode" { value = "CONNECTION" }
default "resource.google_compute_backend_service.iap.enabled" { value = true }
default "resource.google_compute_region_backend_service.iap.enabled" { value = true }

default "resource.google_storage_bucket.lifecycle_rule.condition.send_age_if_zero" {
  value  = true
  unless = ["age"]
}

# Arguments that had no effect

delete "resource.google_bigquery_reservation.multi_region_auxiliary" {}
delete "resource.google_bigquery_table.allow_resource_tags_on_deletion" {}
delete "resource.google_compute_managed_ssl_certificate.certificate_id" {}

# For a person

manual "resource.google_container_cluster.monitoring_config.advanced_datapath_observability_config.relay_mode" {
  step = "set `enable_relay`, and declare a load balancer of your own unless the mode was DISABLED"
}

manual "resource.google_datastore_index" {
  step = "declare a `google_firestore_index` and import it"
}

note "resource.google_compute_backend_service.outlier_detection" {
  text = "`outlier_detection` has no defaults any more, so the first plan clears each field that the code leaves out."
}

note "resource.google_compute_region_backend_service.outlier_detection" {
  text = "`outlier_detection` has no defaults any more, so the first plan clears each field that the code leaves out."
}

note "resource.google_compute_subnetwork.secondary_ip_range" {
  text = "Leaving `secondary_ip_range` empty no longer removes a subnetwork's ranges, unless `send_secondary_ip_range_if_empty` is true."
}
