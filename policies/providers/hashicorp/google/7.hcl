# Renames

rename "resource.google_bigtable_table_iam_{binding,member,policy}.instance" {
  to        = "instance_name"
  exclusive = true
}

rename "data.google_bigtable_table_iam_policy.instance" { to = "instance_name" }

# Values that take another form

convert "resource.google_storage_notification.topic" {
  to             = { topic = trimprefix(value, "//pubsub.googleapis.com/") }
  constants_only = true
}

read "resource.google_storage_notification.topic" { as = "//pubsub.googleapis.com/${self.topic}" }
read "resource.google_storage_bucket.retention_policy.retention_period" { as = tonumber(self.retention_period) }

# Changed defaults

default "resource.google_project_service.disable_on_destroy" { value = true }
default "resource.google_alloydb_cluster.deletion_protection" { value = false }
default "resource.google_bigquery_table.view.use_legacy_sql" { value = true }
default "resource.google_secure_source_manager_instance.deletion_policy" { value = "DELETE" }
default "resource.google_secure_source_manager_repository.deletion_policy" { value = "DELETE" }

default "resource.google_artifact_registry_repository.remote_repository_config.docker_repository.public_repository" {
  value  = "DOCKER_HUB"
  unless = ["custom_repository"]
}

default "resource.google_artifact_registry_repository.remote_repository_config.maven_repository.public_repository" {
  value  = "MAVEN_CENTRAL"
  unless = ["custom_repository"]
}

default "resource.google_artifact_registry_repository.remote_repository_config.npm_repository.public_repository" {
  value  = "NPMJS"
  unless = ["custom_repository"]
}

default "resource.google_artifact_registry_repository.remote_repository_config.python_repository.public_repository" {
  value  = "PYPI"
  unless = ["custom_repository"]
}

# Arguments that had no effect

delete "data.google_service_account_key.project" {}
delete "resource.google_memorystore_instance.allow_fewer_zones_deployment" {}
delete "resource.google_redis_cluster.allow_fewer_zones_deployment" {}
delete "resource.google_cloudfunctions2_function.service_config.service" {}
delete "resource.google_apigee_keystores_aliases_key_cert_file.certs_info" {}

# For a person

manual "resource.google_compute_subnetwork.enable_flow_logs" {
  step = "write a `log_config` block if it was true"
}

manual "resource.google_tpu_node" {
  step = "declare a `google_tpu_v2_vm`"
}

manual "resource.google_notebooks_location" {
  step = "delete it from the code and the state, as it did nothing"
}

manual "resource.google_beyondcorp_application{,_iam_binding,_iam_member,_iam_policy}" {
  step = "declare a `google_beyondcorp_security_gateway_application`"
}

manual "resource.google_{cloud_run_v2_worker_pool.template.containers.depends_on,colab_runtime_template.software_config.post_startup_script_config,gke_hub_feature_membership.configmanagement.binauthz}" {
  step = "delete it, as Google no longer offers this"
}

manual "resource.google_vertex_ai_endpoint.private_service_connect_config.enable_secure_private_service_connect" {
  when = tobool(value) == true
  step = "manage the endpoint with google-beta, which still has it"
}

manual "resource.google_sql_user.password_wo" {
  when = value != null && self.password_wo_version == null
  step = "set `password_wo_version` too"
}

manual "resource.google_storage_transfer_job.{transfer_spec,replication_spec}.{gcs_data_sink,gcs_data_source}.path" {
  when = value != null && substr(value, 0, 1) == "/"
  step = "write the path without the slash at its start"
}

note "resource.google_compute_{instance_template,region_instance_template}.disk" {
  text = "Where a template's disk has no `type`, `mode` or `interface`, the API now chooses them."
}
