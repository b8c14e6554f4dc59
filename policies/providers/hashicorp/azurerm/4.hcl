# Renames

rename "resource.azurerm_analysis_services_server.enable_power_bi_service" { to = "power_bi_service_enabled" }
rename "resource.azurerm_cosmosdb_account.enable_automatic_failover" { to = "automatic_failover_enabled" }
rename "resource.azurerm_cosmosdb_account.enable_free_tier" { to = "free_tier_enabled" }
rename "resource.azurerm_cosmosdb_account.enable_multiple_write_locations" { to = "multiple_write_locations_enabled" }
rename "data.azurerm_cosmosdb_account.enable_automatic_failover" { to = "automatic_failover_enabled" }
rename "data.azurerm_cosmosdb_account.enable_free_tier" { to = "free_tier_enabled" }
rename "data.azurerm_cosmosdb_account.enable_multiple_write_locations" { to = "multiple_write_locations_enabled" }
rename "resource.azurerm_kubernetes_cluster.default_node_pool.enable_auto_scaling" { to = "auto_scaling_enabled" }
rename "resource.azurerm_kubernetes_cluster.default_node_pool.enable_host_encryption" { to = "host_encryption_enabled" }
rename "resource.azurerm_kubernetes_cluster.default_node_pool.enable_node_public_ip" { to = "node_public_ip_enabled" }
rename "resource.azurerm_kubernetes_cluster_node_pool.enable_auto_scaling" { to = "auto_scaling_enabled" }
rename "resource.azurerm_kubernetes_cluster_node_pool.enable_host_encryption" { to = "host_encryption_enabled" }
rename "resource.azurerm_kubernetes_cluster_node_pool.enable_node_public_ip" { to = "node_public_ip_enabled" }
rename "data.azurerm_kubernetes_cluster.agent_pool_profile.enable_auto_scaling" { to = "auto_scaling_enabled" }
rename "data.azurerm_kubernetes_cluster.agent_pool_profile.enable_node_public_ip" { to = "node_public_ip_enabled" }
rename "data.azurerm_kubernetes_cluster_node_pool.enable_auto_scaling" { to = "auto_scaling_enabled" }
rename "data.azurerm_kubernetes_cluster_node_pool.enable_node_public_ip" { to = "node_public_ip_enabled" }
rename "resource.azurerm_kubernetes_cluster.api_server_authorized_ip_ranges" { to = "api_server_access_profile.authorized_ip_ranges" }
rename "resource.azurerm_kubernetes_cluster.automatic_channel_upgrade" { to = "automatic_upgrade_channel" }
rename "resource.azurerm_kubernetes_cluster.node_os_channel_upgrade" { to = "node_os_upgrade_channel" }
rename "resource.azurerm_kubernetes_cluster.network_profile.ebpf_data_plane" { to = "network_data_plane" }
rename "resource.azurerm_network_interface.enable_accelerated_networking" { to = "accelerated_networking_enabled" }
rename "resource.azurerm_network_interface.enable_ip_forwarding" { to = "ip_forwarding_enabled" }
rename "resource.azurerm_storage_account.enable_https_traffic_only" { to = "https_traffic_only_enabled" }
rename "data.azurerm_network_interface.enable_accelerated_networking" { to = "accelerated_networking_enabled" }
rename "data.azurerm_network_interface.enable_ip_forwarding" { to = "ip_forwarding_enabled" }
rename "data.azurerm_storage_account.enable_https_traffic_only" { to = "https_traffic_only_enabled" }
rename "resource.azurerm_redis_cache.enable_non_ssl_port" { to = "non_ssl_port_enabled" }
rename "resource.azurerm_redis_cache.redis_configuration.enable_authentication" { to = "authentication_enabled" }
rename "resource.azurerm_servicebus_queue.enable_batched_operations" { to = "batched_operations_enabled" }
rename "resource.azurerm_servicebus_queue.enable_express" { to = "express_enabled" }
rename "resource.azurerm_servicebus_queue.enable_partitioning" { to = "partitioning_enabled" }
rename "resource.azurerm_servicebus_topic.enable_batched_operations" { to = "batched_operations_enabled" }
rename "resource.azurerm_servicebus_topic.enable_express" { to = "express_enabled" }
rename "resource.azurerm_servicebus_topic.enable_partitioning" { to = "partitioning_enabled" }
rename "resource.azurerm_servicebus_subscription.enable_batched_operations" { to = "batched_operations_enabled" }
rename "resource.azurerm_cdn_frontdoor_origin.health_probes_enabled" { to = "enabled" }
rename "resource.azurerm_data_protection_backup_policy_blob_storage.retention_duration" { to = "operational_default_retention_duration" }
rename "resource.azurerm_machine_learning_workspace.public_access_behind_virtual_network_enabled" { to = "public_network_access_enabled" }
rename "resource.azurerm_management_group_policy_remediation.policy_definition_id" { to = "policy_definition_reference_id" }
rename "resource.azurerm_resource_group_policy_remediation.policy_definition_id" { to = "policy_definition_reference_id" }
rename "resource.azurerm_resource_policy_remediation.policy_definition_id" { to = "policy_definition_reference_id" }
rename "resource.azurerm_subscription_policy_remediation.policy_definition_id" { to = "policy_definition_reference_id" }
rename "resource.azurerm_linux_virtual_machine_scale_set.terminate_notification" { to = "termination_notification" }
rename "resource.azurerm_linux_virtual_machine_scale_set.scale_in_policy" { to = "scale_in.rule" }
rename "resource.azurerm_windows_virtual_machine_scale_set.terminate_notification" { to = "termination_notification" }
rename "resource.azurerm_windows_virtual_machine_scale_set.scale_in_policy" { to = "scale_in.rule" }
rename "resource.azurerm_linux_virtual_machine_scale_set.gallery_applications.package_reference_id" { to = "version_id" }
rename "resource.azurerm_linux_virtual_machine_scale_set.gallery_applications.configuration_reference_blob_uri" { to = "configuration_blob_uri" }
rename "resource.azurerm_linux_virtual_machine_scale_set.gallery_applications" { to = "gallery_application" }
rename "resource.azurerm_windows_virtual_machine_scale_set.gallery_applications.package_reference_id" { to = "version_id" }
rename "resource.azurerm_windows_virtual_machine_scale_set.gallery_applications.configuration_reference_blob_uri" { to = "configuration_blob_uri" }
rename "resource.azurerm_windows_virtual_machine_scale_set.gallery_applications" { to = "gallery_application" }
rename "data.azurerm_redis_cache.enable_non_ssl_port" { to = "non_ssl_port_enabled" }
rename "data.azurerm_redis_cache.redis_configuration.enable_authentication" { to = "authentication_enabled" }
rename "resource.azurerm_automation_software_update_configuration.error_meesage" { to = "error_message" }
rename "resource.azurerm_cognitive_deployment.scale.type" { to = "name" }
rename "resource.azurerm_cognitive_deployment.scale" { to = "sku" }
rename "data.azurerm_monitor_diagnostic_categories.logs" { to = "log_category_types" }

# Values that take another form

convert "provider.skip_provider_registration" {
  to = { resource_provider_registrations = tobool(value) == true ? "none" : null }
}

convert "resource.azurerm_route_table.disable_bgp_route_propagation" {
  to   = { bgp_route_propagation_enabled = value == null ? null : !tobool(value) }
  read = !self.bgp_route_propagation_enabled
}

convert "resource.azurerm_subnet.private_endpoint_network_policies_enabled" {
  to   = { private_endpoint_network_policies = value == null ? null : tobool(value) ? "Enabled" : "Disabled" }
  read = self.private_endpoint_network_policies == "Enabled"
}

convert "resource.azurerm_subnet.enforce_private_link_endpoint_network_policies" {
  to   = { private_endpoint_network_policies = value == null ? null : tobool(value) ? "Disabled" : "Enabled" }
  read = self.private_endpoint_network_policies != "Enabled"
}

convert "resource.azurerm_subnet.enforce_private_link_service_network_policies" {
  to   = { private_link_service_network_policies_enabled = value == null ? null : !tobool(value) }
  read = !self.private_link_service_network_policies_enabled
}

convert "data.azurerm_subnet.private_endpoint_network_policies_enabled" {
  to   = { private_endpoint_network_policies = value }
  read = self.private_endpoint_network_policies == "Enabled"
}

convert "resource.azurerm_bot_channels_registration.isolated_network_enabled" {
  to   = { public_network_access_enabled = value == null ? null : !tobool(value) }
  read = !self.public_network_access_enabled
}

convert "resource.azurerm_virtual_network.subnet.address_prefix" {
  to   = { address_prefixes = value == null ? null : [value] }
  read = self.address_prefixes[0]
}

convert "resource.azurerm_cosmosdb_sql_container.partition_key_path" {
  to   = { partition_key_paths = [value] }
  read = self.partition_key_paths[0]
}

convert "resource.azurerm_cosmosdb_account.ip_range_filter" {
  to = { ip_range_filter = value == null ? null : compact(split(",", value)) }
}

convert "resource.azurerm_kubernetes_cluster.web_app_routing.dns_zone_id" {
  to = { dns_zone_ids = compact([value]) }
}

convert "resource.azurerm_api_management_api.soap_pass_through" {
  to = { api_type = tobool(value) == true ? "soap" : null }
}

# Changed defaults

default "resource.azurerm_lb.sku" { value = "Basic" }
default "resource.azurerm_public_ip.sku" { value = "Basic" }
default "resource.azurerm_storage_account.cross_tenant_replication_enabled" { value = true }
default "resource.azurerm_subnet.private_endpoint_network_policies" { value = "Enabled" }
default "resource.azurerm_monitor_activity_log_alert.location" { value = "global" }
default "resource.azurerm_synapse_workspace_vulnerability_assessment.recurring_scans.email_subscription_admins_enabled" { value = false }
default "resource.azurerm_logic_app_standard.version" { value = "~3" }

# Arguments that had no effect

delete "resource.azurerm_kubernetes_cluster.enable_pod_security_policy" {}
delete "resource.azurerm_kubernetes_cluster.public_network_access_enabled" {}
delete "resource.azurerm_kubernetes_cluster.network_profile.docker_bridge_cidr" {}
delete "resource.azurerm_automation_account.encryption.key_source" {}
delete "resource.azurerm_bot_connection.tags" {}
delete "resource.azurerm_dev_test_lab.storage_type" {}
delete "resource.azurerm_kusto_cluster.engine" {}
delete "resource.azurerm_machine_learning_compute_instance.location" {}

# For a person

manual "resource.azurerm_kubernetes_cluster.azure_active_directory_role_based_access_control.managed" {
  step = "delete it if it is true; a cluster with the legacy integration must first move to managed Entra ID"
}

manual "resource.azurerm_monitor_diagnostic_setting.log" {
  step = "write an `enabled_log` block for each log that is enabled"
}

manual "resource.azurerm_container_registry.retention_policy" {
  step = "set `retention_policy_in_days` if the policy is enabled"
}

manual "resource.azurerm_container_registry.trust_policy" {
  step = "set `trust_policy_enabled`"
}

manual "resource.azurerm_linux_web_app.site_config.auto_heal_enabled" {
  step = "delete it, and keep `auto_heal_setting` only if it was true"
}

manual "resource.azurerm_windows_web_app.site_config.auto_heal_enabled" {
  step = "delete it, and keep `auto_heal_setting` only if it was true"
}

manual "resource.azurerm_linux_web_app.site_config.application_stack.docker_image" {
  step = "set `docker_image_name`, with the tag, and `docker_registry_url`"
}

manual "resource.azurerm_eventhub_namespace.zone_redundant" {
  step = "delete it: Azure now decides this by the region"
}

manual "resource.azurerm_servicebus_namespace.zone_redundant" {
  step = "delete it: Azure now decides this by the region"
}

note "provider" {
  text = "azurerm 4 needs `subscription_id` in the provider block, or ARM_SUBSCRIPTION_ID."
}

note "resource.azurerm_cosmosdb_account" {
  text = "An azurerm_cosmosdb_account without `minimal_tls_version` kept the value in Azure, and now gets TLS 1.2."
}

note "resource.azurerm_eventhub_namespace" {
  text = "An azurerm_eventhub_namespace without `minimum_tls_version` kept the value in Azure, and now gets TLS 1.2."
}

note "resource.azurerm_servicebus_namespace" {
  text = "An azurerm_servicebus_namespace without `minimum_tls_version` kept the value in Azure, and now gets TLS 1.2."
}

note "resource.azurerm_kubernetes_cluster" {
  text = "An azurerm_kubernetes_cluster without `node_os_upgrade_channel` now gets NodeImage."
}

note "resource.azurerm_databricks_workspace.custom_parameters" {
  text = "A Databricks workspace without `no_public_ip` now gets true. Set it to the value in the state, or the plan may replace the workspace."
}
