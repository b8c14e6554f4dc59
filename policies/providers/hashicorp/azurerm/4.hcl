# Renames

rename "resource.azurerm_analysis_services_server.enable_power_bi_service" {
  to        = "power_bi_service_enabled"
  exclusive = true
}

rename "resource.azurerm_cosmosdb_account.enable_automatic_failover" {
  to        = "automatic_failover_enabled"
  exclusive = true
}

rename "resource.azurerm_cosmosdb_account.enable_free_tier" {
  to        = "free_tier_enabled"
  exclusive = true
}

rename "resource.azurerm_cosmosdb_account.enable_multiple_write_locations" {
  to        = "multiple_write_locations_enabled"
  exclusive = true
}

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

rename "resource.azurerm_kubernetes_cluster.api_server_authorized_ip_ranges" {
  to        = "api_server_access_profile.authorized_ip_ranges"
  exclusive = true
}

rename "resource.azurerm_kubernetes_cluster.automatic_channel_upgrade" { to = "automatic_upgrade_channel" }
rename "resource.azurerm_kubernetes_cluster.node_os_channel_upgrade" { to = "node_os_upgrade_channel" }

rename "resource.azurerm_kubernetes_cluster.network_profile.ebpf_data_plane" {
  to        = "network_data_plane"
  exclusive = true
}

rename "resource.azurerm_network_interface.enable_accelerated_networking" {
  to        = "accelerated_networking_enabled"
  exclusive = true
}

rename "resource.azurerm_network_interface.enable_ip_forwarding" {
  to        = "ip_forwarding_enabled"
  exclusive = true
}

rename "resource.azurerm_storage_account.enable_https_traffic_only" {
  to        = "https_traffic_only_enabled"
  exclusive = true
}

rename "data.azurerm_network_interface.enable_accelerated_networking" { to = "accelerated_networking_enabled" }
rename "data.azurerm_network_interface.enable_ip_forwarding" { to = "ip_forwarding_enabled" }
rename "data.azurerm_storage_account.enable_https_traffic_only" { to = "https_traffic_only_enabled" }

rename "resource.azurerm_redis_cache.enable_non_ssl_port" {
  to        = "non_ssl_port_enabled"
  exclusive = true
}

rename "resource.azurerm_redis_cache.redis_configuration.enable_authentication" {
  to        = "authentication_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_queue.enable_batched_operations" {
  to        = "batched_operations_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_queue.enable_express" {
  to        = "express_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_queue.enable_partitioning" {
  to        = "partitioning_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_topic.enable_batched_operations" {
  to        = "batched_operations_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_topic.enable_express" {
  to        = "express_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_topic.enable_partitioning" {
  to        = "partitioning_enabled"
  exclusive = true
}

rename "resource.azurerm_servicebus_subscription.enable_batched_operations" {
  to        = "batched_operations_enabled"
  exclusive = true
}

rename "resource.azurerm_cdn_frontdoor_origin.health_probes_enabled" {
  to        = "enabled"
  exclusive = true
}

rename "resource.azurerm_data_protection_backup_policy_blob_storage.retention_duration" { to = "operational_default_retention_duration" }

rename "resource.azurerm_machine_learning_workspace.public_access_behind_virtual_network_enabled" {
  to        = "public_network_access_enabled"
  exclusive = true
}

rename "resource.azurerm_{management_group,resource_group,resource,subscription}_policy_remediation.policy_definition_id" { to = "policy_definition_reference_id" }
rename "resource.azurerm_{linux,windows}_virtual_machine_scale_set.terminate_notification" { to = "termination_notification" }
rename "resource.azurerm_{linux,windows}_virtual_machine_scale_set.scale_in_policy" { to = "scale_in.rule" }
rename "resource.azurerm_{linux,windows}_virtual_machine_scale_set.gallery_applications.package_reference_id" { to = "version_id" }
rename "resource.azurerm_{linux,windows}_virtual_machine_scale_set.gallery_applications.configuration_reference_blob_uri" { to = "configuration_blob_uri" }
rename "resource.azurerm_{linux,windows}_virtual_machine_scale_set.gallery_applications" { to = "gallery_application" }
rename "data.azurerm_redis_cache.enable_non_ssl_port" { to = "non_ssl_port_enabled" }
rename "data.azurerm_redis_cache.redis_configuration.enable_authentication" { to = "authentication_enabled" }
rename "resource.azurerm_automation_software_update_configuration.error_meesage" { to = "error_message" }
rename "resource.azurerm_cognitive_deployment.scale.type" { to = "name" }
rename "resource.azurerm_cognitive_deployment.scale" { to = "sku" }
rename "data.azurerm_monitor_diagnostic_categories.logs" { to = "log_category_types" }
rename "resource.azurerm_container_app_job.secrets" { to = "secret" }
rename "resource.azurerm_container_app_job.registries" { to = "registry" }
rename "resource.azurerm_sentinel_alert_rule_scheduled.incident_configuration.create_incident" { to = "create_incident_enabled" }
rename "resource.azurerm_sentinel_alert_rule_scheduled.incident_configuration.grouping.group_by_alert_details" { to = "by_alert_details" }
rename "resource.azurerm_sentinel_alert_rule_scheduled.incident_configuration.grouping.group_by_custom_details" { to = "by_custom_details" }
rename "resource.azurerm_sentinel_alert_rule_scheduled.incident_configuration.grouping.group_by_entities" { to = "by_entities" }

rename "resource.azurerm_sentinel_alert_rule_scheduled.incident_configuration" {
  to        = "incident"
  exclusive = true
}

# A block that had a switch is now there only while it is on

delete "resource.azurerm_monitor_{aad_diagnostic_setting,diagnostic_setting}.log" { when = tobool(value.enabled) == false }
convert "resource.azurerm_monitor_{aad_diagnostic_setting,diagnostic_setting}.log.enabled" { to = {} }

rename "resource.azurerm_monitor_{aad_diagnostic_setting,diagnostic_setting}.log" {
  to        = "enabled_log"
  exclusive = true
}

delete "resource.azurerm_{managed_disk,snapshot}.encryption_settings" { when = tobool(value.enabled) == false }
convert "resource.azurerm_{managed_disk,snapshot}.encryption_settings.enabled" { to = {} }

manual "resource.azurerm_container_registry.encryption.enabled" {
  when = value == null
  step = "say whether `enabled` is true: without it the key was not used, and now it would be"
}

delete "resource.azurerm_container_registry.encryption" { when = tobool(value.enabled) != true }
convert "resource.azurerm_container_registry.encryption.enabled" { to = {} }

delete "resource.azurerm_{linux,windows}_web_app{,_slot}.site_config.auto_heal_setting" { when = tobool(self.auto_heal_enabled) == false }
convert "resource.azurerm_{linux,windows}_web_app{,_slot}.site_config.auto_heal_enabled" { to = {} }

# Blocks that are now one argument

default "resource.azurerm_container_registry.retention_policy.days" {
  value = 7
  when  = tobool(self.enabled) == true
}

convert "resource.azurerm_container_registry.retention_policy.days" {
  to = { retention_policy_in_days = tobool(self.enabled) == true ? value : null }
}

convert "resource.azurerm_container_registry.retention_policy.enabled" { to = {} }
unwrap "resource.azurerm_container_registry.retention_policy" { exclusive = true }

rename "resource.azurerm_container_registry.trust_policy.enabled" { to = "trust_policy_enabled" }
unwrap "resource.azurerm_container_registry.trust_policy" { exclusive = true }

# Values that take another form

convert "provider.skip_provider_registration" {
  to = { resource_provider_registrations = tobool(value) == true ? "none" : null }
}

convert "resource.azurerm_route_table.disable_bgp_route_propagation" {
  to        = { bgp_route_propagation_enabled = value == null ? null : !tobool(value) }
  read      = !self.bgp_route_propagation_enabled
  exclusive = true
}

convert "resource.azurerm_subnet.private_endpoint_network_policies_enabled" {
  to        = { private_endpoint_network_policies = value == null ? null : tobool(value) ? "Enabled" : "Disabled" }
  read      = self.private_endpoint_network_policies == "Enabled"
  exclusive = true
}

convert "resource.azurerm_subnet.enforce_private_link_endpoint_network_policies" {
  to        = { private_endpoint_network_policies = value == null ? null : tobool(value) ? "Disabled" : "Enabled" }
  read      = self.private_endpoint_network_policies != "Enabled"
  exclusive = true
}

convert "resource.azurerm_subnet.enforce_private_link_service_network_policies" {
  to        = { private_link_service_network_policies_enabled = value == null ? null : !tobool(value) }
  read      = !self.private_link_service_network_policies_enabled
  exclusive = true
}

convert "data.azurerm_subnet.private_endpoint_network_policies_enabled" {
  to        = { private_endpoint_network_policies = value }
  read      = self.private_endpoint_network_policies == "Enabled"
  exclusive = true
}

convert "resource.azurerm_bot_channels_registration.isolated_network_enabled" {
  to        = { public_network_access_enabled = value == null ? null : !tobool(value) }
  read      = !self.public_network_access_enabled
  exclusive = true
}

convert "resource.azurerm_virtual_network.subnet.address_prefix" {
  to   = { address_prefixes = value == null ? null : [value] }
  read = self.address_prefixes[0]
}

convert "resource.azurerm_cosmosdb_sql_container.partition_key_path" {
  to        = { partition_key_paths = [value] }
  read      = self.partition_key_paths[0]
  exclusive = true
}

convert "resource.azurerm_cosmosdb_account.ip_range_filter" {
  to = { ip_range_filter = value == null ? null : compact(split(",", value)) }
}

read "resource.azurerm_cosmosdb_account.ip_range_filter" { as = join(",", self.ip_range_filter) }

convert "resource.azurerm_automation_software_update_configuration.{linux,windows}.classification_included" {
  to        = { classifications_included = value == null ? null : split(",", replace(value, " ", "")) }
  exclusive = true
}

convert "resource.azurerm_bot_channel_web_chat.site_names" {
  to        = { site = [for name in coalesce(value, []) : { name = name }] }
  exclusive = true
}

convert "resource.azurerm_vpn_gateway_nat_rule.external_address_space_mappings" {
  to        = { external_mapping = [for space in coalesce(value, []) : { address_space = space }] }
  exclusive = true
}

convert "resource.azurerm_vpn_gateway_nat_rule.internal_address_space_mappings" {
  to        = { internal_mapping = [for space in coalesce(value, []) : { address_space = space }] }
  exclusive = true
}

convert "resource.azurerm_web_application_firewall_policy.managed_rules.managed_rule_set.rule_group_override.disabled_rules" {
  to        = { rule = [for id in coalesce(value, []) : { id = id, enabled = false }] }
  exclusive = true
}

convert "resource.azurerm_managed_application.parameters" {
  to        = { parameter_values = value == null ? null : jsonencode({ for name, given in value : name => { value = given } }) }
  exclusive = true
}

respell "resource.azurerm_redis_cache.family" { as = ["C", "P"] }
respell "resource.azurerm_container_group.container.{liveness_probe,readiness_probe}.http_get.scheme" { as = ["http", "https"] }

# A parent is now given by its ID

convert "resource.azurerm_cdn_endpoint_custom_domain.user_managed_https.key_vault_certificate_id" {
  refers_to = ["azurerm_key_vault_certificate.id"]
  to        = { key_vault_secret_id = target.secret_id }
}

convert "resource.azurerm_sentinel_log_analytics_workspace_onboarding.workspace_name" {
  refers_to = ["azurerm_log_analytics_workspace.name"]
  to        = { workspace_id = target.id }
}

convert "resource.azurerm_storage_share_directory.share_name" {
  refers_to = ["azurerm_storage_share.name"]
  to        = { storage_share_id = target.id }
}

convert "{resource,data}.azurerm_storage_table_entity.table_name" {
  refers_to = ["azurerm_storage_table.name"]
  to        = { storage_table_id = target.id }
}

convert "resource.azurerm_monitor_action_group.event_hub_receiver.event_hub_id" {
  to = {
    event_hub_namespace = value == null ? null : split("/", value)[8]
    event_hub_name      = value == null ? null : split("/", value)[10]
    subscription_id     = value == null ? null : split("/", value)[2]
  }
}

convert "{resource.azurerm_storage_share_directory,resource.azurerm_storage_table_entity,data.azurerm_storage_table_entity}.storage_account_name" { to = {} }
convert "resource.azurerm_{redis_enterprise_database,sentinel_log_analytics_workspace_onboarding,vpn_gateway_nat_rule}.resource_group_name" { to = {} }
convert "data.azurerm_redis_enterprise_database.resource_group_name" { to = {} }

convert "resource.azurerm_kubernetes_cluster.web_app_routing.dns_zone_id" {
  to        = { dns_zone_ids = compact([value]) }
  exclusive = true
}

convert "resource.azurerm_api_management_api.soap_pass_through" {
  to        = { api_type = tobool(value) == true ? "soap" : null }
  exclusive = true
}

# Changed defaults

default "resource.azurerm_lb.sku" { value = "Basic" }
default "resource.azurerm_public_ip.sku" { value = "Basic" }
default "resource.azurerm_storage_account.cross_tenant_replication_enabled" { value = true }
default "resource.azurerm_subnet.private_endpoint_network_policies" { value = "Enabled" }
default "resource.azurerm_monitor_activity_log_alert.location" { value = "global" }
default "resource.azurerm_synapse_{sql_pool,workspace}_vulnerability_assessment.recurring_scans.email_subscription_admins_enabled" { value = false }
default "resource.azurerm_logic_app_standard.version" { value = "~3" }
default "resource.azurerm_machine_learning_workspace.public_network_access_enabled" { value = false }
default "resource.azurerm_databricks_workspace.custom_parameters.no_public_ip" { value = false }
default "resource.azurerm_kubernetes_cluster.auto_scaler_profile.skip_nodes_with_local_storage" { value = true }
default "resource.azurerm_api_management_diagnostic.operation_name_format" { value = "Name" }
default "resource.azurerm_dashboard_grafana.grafana_major_version" { value = "9" }
default "resource.azurerm_iothub.fallback_route.enabled" { value = false }
default "resource.azurerm_log_analytics_cluster.size_gb" { value = 1000 }
default "resource.azurerm_maps_account.location" { value = "global" }
default "resource.azurerm_security_center_contact.name" { value = "default1" }
default "resource.azurerm_synapse_spark_pool.spark_version" { value = "2.4" }
default "resource.azurerm_synapse_sql_pool.storage_account_type" { value = "GRS" }

default "resource.azurerm_kubernetes_cluster.image_cleaner_interval_hours" {
  value = 48
  when  = tobool(self.image_cleaner_enabled) == true
}

default "resource.azurerm_nginx_deployment.capacity" {
  value  = 20
  unless = ["auto_scale_profile"]
}

default "resource.azurerm_redis_cache.redis_configuration.data_persistence_authentication_method" {
  value = "SAS"
  when  = tobool(self.rdb_backup_enabled) == true || tobool(self.aof_backup_enabled) == true
}

# Arguments that had no effect

delete "resource.azurerm_management_group_policy_remediation.resource_discovery_mode" {}
delete "resource.azurerm_recovery_services_vault_resource_guard_association.name" {}
delete "resource.azurerm_hdinsight_kafka_cluster.roles.kafka_management_node.username" {}
delete "resource.azurerm_{eventhub,servicebus}_namespace.zone_redundant" { when = tobool(value) != true }
delete "resource.azurerm_kubernetes_cluster{.default_node_pool,_node_pool}.custom_ca_trust_enabled" { when = tobool(value) != true }
delete "resource.azurerm_kubernetes_cluster.enable_pod_security_policy" {}
delete "resource.azurerm_kubernetes_cluster.public_network_access_enabled" {}
delete "resource.azurerm_kubernetes_cluster.network_profile.docker_bridge_cidr" {}
delete "resource.azurerm_automation_account.encryption.key_source" {}
delete "resource.azurerm_bot_connection.tags" {}
delete "resource.azurerm_dev_test_lab.storage_type" {}
delete "resource.azurerm_kusto_cluster.engine" {}
delete "resource.azurerm_machine_learning_compute_instance.location" {}

# Settings that are resources of their own

split "resource.azurerm_api_management.policy" {
  into      = "azurerm_api_management_policy"
  with      = { api_management_id = source.id }
  import_id = source.id

  unwrap "policy" {}
}

split "resource.azurerm_synapse_workspace.aad_admin" {
  into      = "azurerm_synapse_workspace_aad_admin"
  with      = { synapse_workspace_id = source.id }
  import_id = "${source.id}/administrators/activeDirectory"

  unwrap "aad_admin" {}
}

split "resource.azurerm_synapse_workspace.sql_aad_admin" {
  into      = "azurerm_synapse_workspace_sql_aad_admin"
  with      = { synapse_workspace_id = source.id }
  import_id = "${source.id}/sqlAdministrators/activeDirectory"

  unwrap "sql_aad_admin" {}
}

# For a person

manual "resource.azurerm_kubernetes_cluster.azure_active_directory_role_based_access_control.managed" {
  when = tobool(value) == false
  step = "move a cluster with the legacy integration to managed Entra ID first"
}

convert "resource.azurerm_kubernetes_cluster.azure_active_directory_role_based_access_control.managed" { to = {} }

manual "resource.azurerm_kubernetes_cluster.azure_active_directory_role_based_access_control.{client_app_id,server_app_id,server_app_secret}" {
  step = "move the cluster to managed Entra ID, then delete it"
}

manual "resource.azurerm_kubernetes_cluster.default_node_pool.node_taints" {
  step = "use `only_critical_addons_enabled`, as the default pool takes no other taint"
}

manual "resource.azurerm_kubernetes_cluster{.default_node_pool,_node_pool}.{custom_ca_trust_enabled,message_of_the_day}" {
  step = "delete it, or manage this preview feature with the azapi provider"
}

manual "resource.azurerm_kubernetes_cluster.default_node_pool.type" {
  when = value == "AvailabilitySet"
  step = "move the cluster from an availability set to scale sets"
}

manual "resource.azurerm_kubernetes_cluster.service_mesh_profile" {
  when = value != null && value.revisions == null
  step = "set `revisions` to those that the cluster runs"
}

manual "resource.azurerm_{linux_web_app,linux_web_app_slot}.site_config.application_stack.{docker_image,docker_image_tag}" {
  step = "set `docker_image_name`, with the tag, and `docker_registry_url`"
}

manual "resource.azurerm_{windows_web_app,windows_web_app_slot}.site_config.application_stack.docker_container_{name,registry,tag}" {
  step = "set `docker_image_name`, with the tag, and `docker_registry_url`"
}

manual "resource.azurerm_{linux,windows}_web_app{,_slot}.site_config.auto_heal_setting.trigger.slow_request.path" {
  step = "write this trigger as a `slow_request_with_path` block"
}

manual "resource.azurerm_{linux,windows}_{function,web}_app.site_config.health_check_path" {
  when = value != null && self.health_check_eviction_time_in_min == null
  step = "set `health_check_eviction_time_in_min` with it, to the value that the app has"
}

manual "resource.azurerm_{eventhub,servicebus}_namespace.zone_redundant" {
  step = "delete it: Azure now decides this by the region"
}

manual "resource.azurerm_container_app.ingress.custom_domain" {
  step = "declare an `azurerm_container_app_custom_domain` and import it"
}

manual "resource.azurerm_container_registry.network_rule_set.virtual_network" {
  step = "use a private endpoint, as Azure has ended service endpoints for registries"
}

manual "resource.azurerm_container_group.container.{gpu,gpu_limit}" {
  step = "delete it, as Azure has ended GPUs for container groups"
}

manual "resource.azurerm_cosmosdb_account.connection_strings" {
  step = "read `primary_sql_connection_string`, or its twin for the API and the key that you need"
}

manual "resource.azurerm_attestation_provider.policy" {
  step = "set `open_enclave_policy_base64`, `sgx_enclave_policy_base64`, `tpm_policy_base64` or `sev_snp_policy_base64`"
}

manual "resource.azurerm_sentinel_automation_rule.condition" {
  step = "write the conditions as `condition_json`"
}

manual "resource.azurerm_site_recovery_replication_recovery_plan.recovery_group" {
  step = "write `shutdown_recovery_group`, `failover_recovery_group` and `boot_recovery_group` blocks"
}

manual "resource.azurerm_log_analytics_workspace.sku" {
  when = value == "Free"
  step = "choose another SKU than Free"
}

manual "resource.azurerm_sql_{database,elasticpool,failover_group,firewall_rule,managed_database,managed_instance,managed_instance_active_directory_administrator,managed_instance_failover_group,server,virtual_network_rule}" {
  step = "declare the `azurerm_mssql_` type of the same name, import it, and take this out of the state"
}

manual "resource.azurerm_{mariadb,mysql}_{configuration,database,firewall_rule,server,virtual_network_rule}" {
  step = "Azure has retired this server: move the data to an `azurerm_mysql_flexible_server`"
}

manual "resource.azurerm_dashboard" {
  step = "declare an `azurerm_portal_dashboard`, import it, and take this out of the state"
}

manual "resource.azurerm_servicebus_namespace_network_rule_set" {
  step = "write a `network_rule_set` block in the namespace, and take this out of the state"
}

manual "resource.azurerm_monitor_action_rule_{action_group,suppression}" {
  step = "declare the `azurerm_monitor_alert_processing_rule_` type of the same name"
}

note "provider.subscription_id" {
  when = value == null
  text = "azurerm 4 needs `subscription_id` here, or ARM_SUBSCRIPTION_ID"
}

note "resource.azurerm_log_analytics_workspace" {
  text = "A destroyed Log Analytics workspace now keeps its name for 14 days, unless the provider's `features` say `permanently_delete_on_destroy`."
}

note "resource.azurerm_api_management_api_tag" {
  text = "The first plan replaces each azurerm_api_management_api_tag, as its ID now holds the API's revision."
}

note "resource.azurerm_{linux,windows}_function_app{,_slot}" {
  text = "A function app in an App Service Environment needs `vnet_image_pull_enabled = true`."
}

# azurerm 3 left these to Azure, so only the state knows the old value.

note "resource.azurerm_cosmosdb_account.minimal_tls_version" {
  when = value == null
  text = "without `minimal_tls_version` this now gets TLS 1.2; set it if Azure has another value"
}

note "resource.azurerm_{eventhub,servicebus}_namespace.minimum_tls_version" {
  when = value == null
  text = "without `minimum_tls_version` this now gets TLS 1.2; set it if Azure has another value"
}

note "resource.azurerm_kubernetes_cluster.node_os_upgrade_channel" {
  when = value == null
  text = "without `node_os_upgrade_channel` the nodes now get NodeImage upgrades; set it if Azure has another value"
}

note "resource.azurerm_kubernetes_cluster.api_server_access_profile" {
  when = value == null
  text = "without `api_server_access_profile` a plan now takes away authorized IP ranges that were set elsewhere; set it if Azure has another value"
}

note "resource.azurerm_databricks_workspace.network_security_group_rules_required" {
  when = value == null
  text = "without `network_security_group_rules_required` a plan now clears it; set it if Azure has another value"
}

note "resource.azurerm_machine_learning_compute_cluster.ssh_public_access_enabled" {
  when = value == null
  text = "without `ssh_public_access_enabled` this is now false, which replaces the cluster; set it if Azure has another value"
}

note "resource.azurerm_{linux,orchestrated,windows}_virtual_machine_scale_set.extension_operations_enabled" {
  when = value == null
  text = "without `extension_operations_enabled` this is now true, which replaces the scale set; set it if Azure has another value"
}

note "resource.azurerm_application_insights.daily_data_cap_in_gb" {
  when = value == null
  text = "without `daily_data_cap_in_gb` the cap is now 100; set it if Azure has another value"
}

note "resource.azurerm_analysis_services_server.querypool_connection_mode" {
  when = value == null
  text = "without `querypool_connection_mode` this is now All; set it if Azure has another value"
}

note "resource.azurerm_api_connection.display_name" {
  when = value == null
  text = "without `display_name` this is now \"Service Bus\"; set it if Azure has another value"
}

note "resource.azurerm_cosmosdb_cassandra_datacenter.sku_name" {
  when = value == null
  text = "without `sku_name` this is now Standard_E16s_v5; set it if Azure has another value"
}

note "resource.azurerm_express_route_port.billing_type" {
  when = value == null
  text = "without `billing_type` this is now MeteredData; set it if Azure has another value"
}

note "resource.azurerm_iothub.event_hub_partition_count" {
  when = value == null
  text = "without `event_hub_partition_count` this is now 4; set it if Azure has another value"
}

note "resource.azurerm_netapp_pool.qos_type" {
  when = value == null
  text = "without `qos_type` this is now Auto; set it if Azure has another value"
}

note "resource.azurerm_network_watcher_flow_log.version" {
  when = value == null
  text = "without `version` this is now 1; set it if Azure has another value"
}

note "resource.azurerm_redis_cache.redis_version" {
  when = value == null
  text = "without `redis_version` this is now 6; set it if Azure has another value"
}

note "resource.azurerm_stream_analytics_job.data_locale" {
  when = value == null
  text = "without `data_locale` this is now en-US; set it if Azure has another value"
}

note "resource.azurerm_traffic_manager_{azure,external,nested}_endpoint.weight" {
  when = value == null
  text = "without `weight` this is now 1; set it if Azure has another value"
}

note "resource.azurerm_cdn_endpoint.{origin_path,probe_path,content_types_to_compress}" {
  when = value == null
  text = "a plan now clears the paths and content types that a CDN endpoint leaves out; set it if Azure has another value"
}
