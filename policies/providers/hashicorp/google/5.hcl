# Renames

rename "resource.google_privateca_certificate.pem_certificates" { to = "pem_certificate_chain" }

rename "resource.google_compute_node_group.size" {
  to        = "initial_size"
  exclusive = true
}

# Values that take another form

convert "resource.google_container_cluster.enable_binary_authorization" {
  to        = { binary_authorization = tobool(value) == true ? { evaluation_mode = "PROJECT_SINGLETON_POLICY_ENFORCE" } : null }
  exclusive = true
}

convert "resource.google_secret_manager_secret.replication.automatic" {
  to        = { auto = tobool(value) == true ? {} : null }
  read      = length(self.auto) > 0
  exclusive = true
}

# An empty string is no longer passed over

convert "provider.access_token" {
  to             = { access_token = value == "" ? null : value }
  constants_only = true
}

convert "provider.billing_project" {
  to             = { billing_project = value == "" ? null : value }
  constants_only = true
}

convert "provider.credentials" {
  to             = { credentials = value == "" ? null : value }
  constants_only = true
}

convert "provider.impersonate_service_account" {
  to             = { impersonate_service_account = value == "" ? null : value }
  constants_only = true
}

convert "provider.project" {
  to             = { project = value == "" ? null : value }
  constants_only = true
}

convert "provider.region" {
  to             = { region = value == "" ? null : value }
  constants_only = true
}

convert "provider.zone" {
  to             = { zone = value == "" ? null : value }
  constants_only = true
}

# Changed defaults

default "resource.google_container_cluster.deletion_protection" { value = false }
default "resource.google_container_cluster.network_policy.provider" { value = "PROVIDER_UNSPECIFIED" }
default "resource.google_{container_node_pool,container_cluster.node_pool}.management.{auto_repair,auto_upgrade}" { value = false }
default "resource.google_compute_security_policy.rule.rate_limit_options.enforce_on_key" { value = "ALL" }
default "resource.google_compute_service_attachment.reconcile_connections" { value = true }
default "resource.google_firebase_web_app.deletion_policy" { value = "ABANDON" }
default "resource.google_logging_project_sink.unique_writer_identity" { value = false }

default "resource.google_compute_router_nat.enable_endpoint_independent_mapping" {
  value = true
  when  = tobool(self.enable_dynamic_port_allocation) != true
}

# What had no effect

delete "resource.google_cloud_run_v2_job.template.template.containers.{liveness_probe,startup_probe}" {}
delete "resource.google_cloud_run_v2_service.template.containers.liveness_probe.tcp_socket" {}

# For a person

manual "resource.google_cloudiot_{device,registry,registry_iam_binding,registry_iam_member,registry_iam_policy}" {
  step = "Google has ended this service: take the resource out of the code and the state"
}

manual "resource.google_game_services_{game_server_cluster,game_server_config,game_server_deployment,game_server_deployment_rollout,realm}" {
  step = "Google has ended this service: take the resource out of the code and the state"
}

manual "resource.google_firebase_project_location" {
  step = "take it out of the code and the state, then declare and import the App Engine application, bucket and Firestore database that it made"
}

manual "resource.google_looker_instance.platform_edition" {
  when = value == "LOOKER_MODELER"
  step = "choose another edition than LOOKER_MODELER"
}

note "resource.google_container_cluster.networking_mode" {
  when = value == null && self.ip_allocation_policy == null && tobool(self.enable_autopilot) != true
  text = "a new cluster without `networking_mode` is now VPC_NATIVE, where it used routes; one that exists stays as it is"
}

note "resource.google_container_cluster.location" {
  when = value == null
  text = "without `location`, the provider's region now counts before its zone; set it to where the cluster is"
}

note "resource.google_container_{cluster,node_pool}.node_config.taint" {
  text = "google 5 manages only the taints that the code names, and no longer sees others."
}

note "resource.google_{bigquery_dataset,bigquery_table,cloud_run_v2_job,cloud_run_v2_service,cloudfunctions_function,cloudfunctions2_function,compute_disk,compute_instance,compute_instance_template,dataproc_cluster,project,pubsub_subscription,pubsub_topic,secret_manager_secret,storage_bucket}.labels" {
  text = "In google 5 `labels` holds only the keys that the code names, and `effective_labels` holds all. The first plan may update labels in place."
}

note "resource.google_service_networking_connection" {
  text = "Destroying a google_service_networking_connection now deletes the connection, and fails while a service still uses it."
}

note "resource.google_firebaserules_release" {
  text = "A new `ruleset_name` now replaces a google_firebaserules_release."
}

note "resource.google_monitoring_metric_descriptor.labels" {
  text = "New `labels` now replace a google_monitoring_metric_descriptor."
}

note "resource.google_monitoring_dashboard" {
  text = "A change that only takes keys out of `dashboard_json` no longer shows in a plan."
}

note "resource.google_gkeonprem_bare_metal_admin_cluster" {
  text = "Destroying a google_gkeonprem_bare_metal_admin_cluster now only forgets it."
}

note "resource.google_dataflow_flex_template_job.parameters" {
  text = "Those `parameters` of a Flex Template job that have an argument of their own are now sent as that argument."
}
