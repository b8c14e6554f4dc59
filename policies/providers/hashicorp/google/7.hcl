# Renames

rename "resource.google_bigtable_table_iam_binding.instance" { to = "instance_name" }
rename "resource.google_bigtable_table_iam_member.instance" { to = "instance_name" }
rename "resource.google_bigtable_table_iam_policy.instance" { to = "instance_name" }
rename "data.google_bigtable_table_iam_policy.instance" { to = "instance_name" }

# Changed defaults

default "resource.google_project_service.disable_on_destroy" { value = true }
default "resource.google_alloydb_cluster.deletion_protection" { value = false }
default "resource.google_bigquery_table.view.use_legacy_sql" { value = true }
default "resource.google_secure_source_manager_instance.deletion_policy" { value = "DELETE" }
default "resource.google_secure_source_manager_repository.deletion_policy" { value = "DELETE" }

# Arguments that had no effect

delete "data.google_service_account_key.project" {}
delete "resource.google_memorystore_instance.allow_fewer_zones_deployment" {}
delete "resource.google_redis_cluster.allow_fewer_zones_deployment" {}
delete "resource.google_cloudfunctions2_function.service_config.service" {}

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
