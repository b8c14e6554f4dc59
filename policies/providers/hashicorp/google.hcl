major "4" {
  guide = "https://registry.terraform.io/providers/hashicorp/google/latest/docs/guides/version_4_upgrade"
}

major "5" {
  guide = "https://registry.terraform.io/providers/hashicorp/google/latest/docs/guides/version_5_upgrade"
}

major "6" {
  guide = "https://registry.terraform.io/providers/hashicorp/google/latest/docs/guides/version_6_upgrade"
}

major "7" {
  guide = "https://registry.terraform.io/providers/hashicorp/google/latest/docs/guides/version_7_upgrade"
}

replacement "resource.google_bigtable_table_iam_binding.instance" {
  advice = "rename it to `instance_name`"
}

replacement "resource.google_bigtable_table_iam_member.instance" {
  advice = "rename it to `instance_name`"
}

replacement "resource.google_bigtable_table_iam_policy.instance" {
  advice = "rename it to `instance_name`"
}

replacement "resource.google_cloud_run_v2_job.template.template.containers.liveness_probe" {
  advice = "delete it"
}

replacement "resource.google_cloud_run_v2_job.template.template.containers.startup_probe" {
  advice = "delete it"
}

replacement "resource.google_cloudfunctions2_function.service_config.service" {
  advice = "delete it"
}

replacement "resource.google_compute_node_group.size" {
  advice = "set `initial_size` or an `autoscaling_policy` block"
}

replacement "resource.google_container_cluster.enable_binary_authorization" {
  advice = "write a `binary_authorization` block"
}

replacement "resource.google_privateca_certificate.pem_certificates" {
  advice = "read `pem_certificate_chain` instead"
}

replacement "resource.google_secret_manager_secret.replication.automatic" {
  advice = "write an `auto {}` block"
}

replacement "resource.google_sql_database_instance.settings.ip_configuration.require_ssl" {
  advice = "set `ssl_mode`"
}

replacement "resource.google_storage_bucket.lifecycle_rule.condition.no_age" {
  advice = "delete it, and set `send_age_if_zero` where an age of 0 is meant"
}
