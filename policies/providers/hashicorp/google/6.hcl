# Renames

rename "resource.google_alloydb_cluster.network" { to = "network_config.network" }

rename "resource.google_integrations_client.create_sample_workflows" {
  to        = "create_sample_integrations"
  exclusive = true
}

# Values that take another form

# `skip_delete` counted only where the policy was DELETE.
convert "resource.google_project.skip_delete" {
  to    = { deletion_policy = tobool(value) == true ? "ABANDON" : "DELETE" }
  merge = coalesce(new, "DELETE") == "DELETE" ? old : new
}

# SQL Server has no client certificates. Where both were set, they had to agree.
convert "resource.google_sql_database_instance.settings.ip_configuration.require_ssl" {
  to    = { ssl_mode = tobool(value) != true ? null : substr(resource.database_version, 0, 9) == "SQLSERVER" ? "ENCRYPTED_ONLY" : "TRUSTED_CLIENT_CERTIFICATE_REQUIRED" }
  merge = new != null ? new : old
}

# google 5 sent an age, 0 by default, unless `no_age` was true. google 6 sends 0 only when told to.
delete "resource.google_storage_bucket.lifecycle_rule.condition.age" { when = tobool(self.no_age) == true }

convert "resource.google_storage_bucket.lifecycle_rule.condition.no_age" {
  to    = { send_age_if_zero = tobool(value) != true }
  merge = old && tobool(new) != false
}

# An empty list took the ranges away, and no blocks do not.
convert "resource.google_compute_subnetwork.secondary_ip_range" {
  to    = { secondary_ip_range = value, send_secondary_ip_range_if_empty = value == null ? null : true }
  merge = new
}

convert "resource.google_container_cluster.monitoring_config.advanced_datapath_observability_config.relay_mode" {
  when  = value == "DISABLED"
  to    = { enable_relay = false }
  merge = new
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
default "resource.google_compute_{backend_service,region_backend_service}.iap.enabled" { value = true }
default "resource.google_compute_{backend_service,region_backend_service}.outlier_detection.{consecutive_errors,consecutive_gateway_failure,success_rate_minimum_hosts}" { value = 5 }
default "resource.google_compute_{backend_service,region_backend_service}.outlier_detection.{enforcing_consecutive_errors,enforcing_success_rate,success_rate_request_volume}" { value = 100 }
default "resource.google_compute_{backend_service,region_backend_service}.outlier_detection.max_ejection_percent" { value = 10 }
default "resource.google_compute_{backend_service,region_backend_service}.outlier_detection.success_rate_stdev_factor" { value = 1900 }
default "resource.google_workstations_workstation_config.host.gce_instance.disable_ssh" { value = false }

default "resource.google_storage_bucket.lifecycle_rule.condition.send_age_if_zero" {
  value = true
  when  = coalesce(self.age, 0) == 0
}

default "resource.google_container_cluster.monitoring_config.advanced_datapath_observability_config.enable_relay" {
  value  = false
  unless = ["relay_mode"]
}

default "resource.google_vpc_access_connector.max_throughput" {
  value  = 300
  unless = ["min_instances", "max_instances"]
}

default "resource.google_workflows_workflow.deletion_protection" {
  since = "6.11.0"
  value = false
}

# Arguments that had no effect

delete "resource.google_bigquery_reservation.multi_region_auxiliary" {}
delete "resource.google_bigquery_table.allow_resource_tags_on_deletion" {}
delete "resource.google_compute_managed_ssl_certificate.certificate_id" {}

# The number of instances counted before the throughput, and the two now conflict.
delete "resource.google_vpc_access_connector.min_throughput" { when = self.min_instances != null }
delete "resource.google_vpc_access_connector.max_throughput" { when = self.max_instances != null }

# For a person

manual "resource.google_container_cluster.monitoring_config.advanced_datapath_observability_config.relay_mode" {
  step = "set `enable_relay`, and declare a load balancer of your own unless the mode was DISABLED"
}

manual "resource.google_datastore_index" {
  step = "declare a `google_firestore_index` and import it"
}

manual "resource.google_identity_platform_project_default_config" {
  step = "declare a `google_identity_platform_config` and import it"
}

manual "resource.google_integrations_client.provision_gmek" {
  step = "delete it, and leave out `cloud_kms_config` if it was true"
}

note "resource.google_{compute_instance,container_cluster.node_config,container_node_pool.node_config}.guest_accelerator" {
  text = "No `guest_accelerator` block leaves the accelerators as they are. To take them away, as `= []` did, write one with `count = 0`."
}

note "resource.google_container_cluster.resource_labels" {
  text = "In google 6 a cluster's `resource_labels` holds only the keys that the code names, and `effective_labels` holds all."
}

note "resource.google_edgenetwork_{network,subnet}.labels" {
  text = "In google 6 the `labels` of an edge network hold only the keys that the code names."
}

note "resource.google_cloud_run_v2_service.template.containers.liveness_probe" {
  text = "Taking `liveness_probe` out of the code now takes it off the Cloud Run service."
}

note "resource.google_pubsub_topic.schema_settings" {
  text = "Taking `schema_settings` out of the code now takes the schema off the topic."
}

note "resource.google_bigquery_table.view" {
  when = value != null && self.schema != null
  text = "a view can no longer be created with a `schema` that has required fields"
}
