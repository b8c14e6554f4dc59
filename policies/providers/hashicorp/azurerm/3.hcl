# Renames

rename "resource.azurerm_storage_account.allow_blob_public_access" { to = "allow_nested_items_to_be_public" }

rename "resource.azurerm_api_management.security.enable_triple_des_ciphers" {
  to        = "triple_des_ciphers_enabled"
  exclusive = true
}

rename "resource.azurerm_api_management_custom_domain.proxy" { to = "gateway" }

rename "resource.azurerm_app_service_environment.user_whitelisted_ip_ranges" {
  to        = "allowed_user_ip_cidrs"
  exclusive = true
}

rename "resource.azurerm_batch_pool.start_task.environment" {
  to        = "common_environment_properties"
  exclusive = true
}

rename "resource.azurerm_batch_pool.start_task.max_task_retry_count" {
  to        = "task_retry_maximum"
  exclusive = true
}

rename "resource.azurerm_cdn_endpoint.host_name" { to = "fqdn" }
rename "resource.azurerm_cognitive_account.outbound_network_access_restrited" { to = "outbound_network_access_restricted" }
rename "{resource,data}.azurerm_cosmosdb_account.primary_master_key" { to = "primary_key" }
rename "{resource,data}.azurerm_cosmosdb_account.secondary_master_key" { to = "secondary_key" }
rename "{resource,data}.azurerm_cosmosdb_account.primary_readonly_master_key" { to = "primary_readonly_key" }
rename "{resource,data}.azurerm_cosmosdb_account.secondary_readonly_master_key" { to = "secondary_readonly_key" }
rename "data.azurerm_function_app_host_keys.master_key" { to = "primary_key" }
rename "resource.azurerm_data_factory_integration_runtime_self_hosted.auth_key_1" { to = "primary_authorization_key" }
rename "resource.azurerm_data_factory_integration_runtime_self_hosted.auth_key_2" { to = "secondary_authorization_key" }
rename "resource.azurerm_firewall_policy.identity.user_assigned_identity_ids" { to = "identity_ids" }
rename "resource.azurerm_frontdoor.backend_pools_send_receive_timeout_seconds" { to = "backend_pool_settings.backend_pools_send_receive_timeout_seconds" }
rename "resource.azurerm_frontdoor.enforce_backend_pools_certificate_name_check" { to = "backend_pool_settings.enforce_backend_pools_certificate_name_check" }

rename "resource.azurerm_iot_security_device_group.allow_rule.connection_to_ip_not_allowed" {
  to        = "connection_to_ips_not_allowed"
  exclusive = true
}

rename "resource.azurerm_iot_security_device_group.allow_rule.local_user_not_allowed" {
  to        = "local_users_not_allowed"
  exclusive = true
}

rename "resource.azurerm_iot_security_device_group.allow_rule.process_not_allowed" {
  to        = "processes_not_allowed"
  exclusive = true
}

rename "{resource,data}.azurerm_kubernetes_cluster.private_link_enabled" {
  to        = "private_cluster_enabled"
  exclusive = true
}

rename "resource.azurerm_kubernetes_cluster.default_node_pool.availability_zones" { to = "zones" }
rename "{resource,data}.azurerm_kubernetes_cluster_node_pool.availability_zones" { to = "zones" }

rename "resource.azurerm_kusto_cluster.enable_auto_stop" {
  to        = "auto_stop_enabled"
  exclusive = true
}

rename "resource.azurerm_kusto_cluster.enable_disk_encryption" {
  to        = "disk_encryption_enabled"
  exclusive = true
}

rename "resource.azurerm_kusto_cluster.enable_purge" {
  to        = "purge_enabled"
  exclusive = true
}

rename "resource.azurerm_kusto_cluster.enable_streaming_ingest" {
  to        = "streaming_ingestion_enabled"
  exclusive = true
}

rename "resource.azurerm_log_analytics_linked_service.resource_id" {
  to        = "read_access_id"
  exclusive = true
}

rename "resource.azurerm_log_analytics_workspace.reservation_capcity_in_gb_per_day" {
  to        = "reservation_capacity_in_gb_per_day"
  exclusive = true
}

rename "{resource,data}.azurerm_management_group.group_id" {
  to        = "name"
  exclusive = true
}

rename "data.azurerm_policy_definition.management_group_id" { to = "management_group_name" }
rename "resource.azurerm_mssql_server.identity.user_assigned_identity_ids" { to = "identity_ids" }
rename "resource.azurerm_network_connection_monitor.endpoint.virtual_machine_id" { to = "target_resource_id" }

rename "resource.azurerm_sentinel_alert_rule_ms_security_incident.text_whitelist" {
  to        = "display_name_filter"
  exclusive = true
}

rename "resource.azurerm_sentinel_alert_rule_scheduled.incident_configuration.grouping.group_by" { to = "group_by_entities" }

rename "resource.azurerm_synapse_workspace_key.cusomter_managed_key_name" {
  to        = "customer_managed_key_name"
  exclusive = true
}

rename "resource.azurerm_vpn_server_configuration.radius_server" { to = "radius" }
rename "resource.azurerm_{linux,orchestrated,windows}_virtual_machine_scale_set.data_disk.disk_iops_read_write" { to = "ultra_ssd_disk_iops_read_write" }
rename "resource.azurerm_{linux,orchestrated,windows}_virtual_machine_scale_set.data_disk.disk_mbps_read_write" { to = "ultra_ssd_disk_mbps_read_write" }

# A Standard address that said nothing was spread over the zones of its region.

note "resource.azurerm_public_ip{,_prefix}.zones" {
  when = value == null && self.availability_zone == null && self.sku == "Standard"
  text = "without `zones` this is now in no zone, which replaces an address that is in some; set those that it has"
}

note "resource.azurerm_lb.frontend_ip_configuration.zones" {
  when = value == null && self.availability_zone == null && self.subnet_id != null && resource.sku == "Standard"
  text = "without `zones` this is now in no zone, which replaces a front end that is in some; set those that it has"
}

# Values that take another form

convert "resource.azurerm_{public_ip,public_ip_prefix,lb.frontend_ip_configuration}.availability_zone" {
  to        = { zones = coalesce(value, "No-Zone") == "No-Zone" ? null : value == "Zone-Redundant" ? ["1", "2", "3"] : [value] }
  exclusive = true
}

convert "resource.azurerm_subnet.address_prefix" {
  to        = { address_prefixes = value == null ? null : [value] }
  read      = self.address_prefixes[0]
  exclusive = true
}

convert "resource.azurerm_lb_rule.backend_address_pool_id" {
  to        = { backend_address_pool_ids = value == null ? null : [value] }
  read      = self.backend_address_pool_ids[0]
  exclusive = true
}

convert "resource.azurerm_{dedicated_host_group,managed_disk}.zones" {
  to   = { zone = value == null ? null : one(value) }
  read = compact([self.zone])
}

convert "resource.azurerm_kubernetes_cluster.identity.user_assigned_identity_id" {
  to   = { identity_ids = value == null ? null : [value] }
  read = one(self.identity_ids)
}

convert "resource.azurerm_container_registry.georeplication_locations" {
  to        = { georeplications = [for location in coalesce(value, []) : { location = location }] }
  exclusive = true
}

convert "resource.azurerm_cognitive_account.network_acls.virtual_network_subnet_ids" {
  to        = { virtual_network_rules = [for id in coalesce(value, []) : { subnet_id = id }] }
  exclusive = true
}

convert "resource.azurerm_{mariadb,mysql,postgresql}_server.ssl_enforcement" {
  to        = { ssl_enforcement_enabled = value == null ? null : lower(value) == "enabled" }
  exclusive = true
}

convert "resource.azurerm_policy_{definition,set_definition}.management_group_id" {
  to = { management_group_id = value == null ? null : "/providers/Microsoft.Management/managementGroups/${value}" }
}

convert "resource.azurerm_policy_{definition,set_definition}.management_group_name" {
  to        = { management_group_id = value == null ? null : "/providers/Microsoft.Management/managementGroups/${value}" }
  read      = basename(self.management_group_id)
  exclusive = true
}

convert "resource.azurerm_consumption_budget_subscription.subscription_id" {
  to = { subscription_id = "/subscriptions/${trimprefix(value, "/subscriptions/")}" }
}

convert "resource.azurerm_key_vault_key.curve" {
  to             = { curve = value == "SECP256K1" ? "P-256K" : value }
  constants_only = true
}

convert "resource.azurerm_{machine_learning_compute_cluster,machine_learning_compute_instance,machine_learning_inference_cluster,machine_learning_synapse_spark,storage_account}.identity.type" {
  to             = { type = value == "SystemAssigned,UserAssigned" ? "SystemAssigned, UserAssigned" : value }
  constants_only = true
}

convert "resource.azurerm_firewall.threat_intel_mode" {
  to             = { threat_intel_mode = value == "" ? null : value }
  constants_only = true
}

# Blocks whose settings now stand in the resource itself

convert "resource.azurerm_{mariadb,mysql,postgresql}_server.storage_profile.auto_grow" {
  to        = { auto_grow_enabled = value == null ? null : lower(value) == "enabled" }
  exclusive = true
}

convert "resource.azurerm_{mariadb,mysql,postgresql}_server.storage_profile.geo_redundant_backup" {
  to        = { geo_redundant_backup_enabled = value == null ? null : lower(value) == "enabled" }
  exclusive = true
}

unwrap "resource.azurerm_{mariadb,mysql,postgresql}_server.storage_profile" { exclusive = true }

rename "resource.azurerm_kubernetes_cluster.role_based_access_control.enabled" { to = "role_based_access_control_enabled" }
rename "resource.azurerm_kubernetes_cluster.role_based_access_control.azure_active_directory" { to = "azure_active_directory_role_based_access_control" }
unwrap "resource.azurerm_kubernetes_cluster.role_based_access_control" { exclusive = true }

delete "resource.azurerm_kubernetes_cluster.addon_profile.kube_dashboard" {}
delete "resource.azurerm_kubernetes_cluster.addon_profile.{aci_connector_linux,azure_keyvault_secrets_provider,ingress_application_gateway,oms_agent}" { when = tobool(value.enabled) == false }
convert "resource.azurerm_kubernetes_cluster.addon_profile.{aci_connector_linux,azure_keyvault_secrets_provider,ingress_application_gateway,oms_agent}.enabled" { to = {} }
rename "resource.azurerm_kubernetes_cluster.addon_profile.azure_keyvault_secrets_provider" { to = "key_vault_secrets_provider" }
rename "resource.azurerm_kubernetes_cluster.addon_profile.azure_policy.enabled" { to = "azure_policy_enabled" }
rename "resource.azurerm_kubernetes_cluster.addon_profile.http_application_routing.enabled" { to = "http_application_routing_enabled" }
rename "resource.azurerm_kubernetes_cluster.addon_profile.open_service_mesh.enabled" { to = "open_service_mesh_enabled" }
unwrap "resource.azurerm_kubernetes_cluster.addon_profile.{azure_policy,http_application_routing,open_service_mesh}" {}
unwrap "resource.azurerm_kubernetes_cluster.addon_profile" { exclusive = true }

# A parent is now given by its ID

convert "resource.azurerm_data_factory_{dataset_azure_blob,dataset_binary,dataset_cosmosdb_sqlapi,dataset_delimited_text,dataset_http,dataset_json,dataset_mysql,dataset_parquet,dataset_postgresql,dataset_snowflake,dataset_sql_server_table,integration_runtime_azure,integration_runtime_azure_ssis,integration_runtime_managed,integration_runtime_self_hosted,linked_service_azure_blob_storage,linked_service_azure_databricks,linked_service_azure_file_storage,linked_service_azure_function,linked_service_azure_sql_database,linked_service_azure_table_storage,linked_service_cosmosdb,linked_service_cosmosdb_mongoapi,linked_service_data_lake_storage_gen2,linked_service_key_vault,linked_service_mysql,linked_service_odata,linked_service_postgresql,linked_service_sftp,linked_service_snowflake,linked_service_sql_server,linked_service_synapse,linked_service_web,pipeline,trigger_schedule}.data_factory_name" {
  refers_to = ["azurerm_data_factory.name"]
  to        = { data_factory_id = target.id }
  exclusive = true
}

convert "resource.azurerm_iothub_endpoint_{eventhub,servicebus_queue,servicebus_topic,storage_container}.iothub_name" {
  refers_to = ["azurerm_iothub.name"]
  to        = { iothub_id = target.id }
  exclusive = true
}

convert "resource.azurerm_log_analytics_linked_service.workspace_name" {
  refers_to = ["azurerm_log_analytics_workspace.name"]
  to        = { workspace_id = target.id }
  exclusive = true
}

convert "resource.azurerm_servicebus_{namespace_authorization_rule,namespace_network_rule_set,queue,topic}.namespace_name" {
  refers_to = ["azurerm_servicebus_namespace.name"]
  to        = { namespace_id = target.id }
  exclusive = true
}

convert "resource.azurerm_servicebus_queue_authorization_rule.queue_name" {
  refers_to = ["azurerm_servicebus_queue.name"]
  to        = { queue_id = target.id }
  exclusive = true
}

convert "resource.azurerm_servicebus_{subscription,topic_authorization_rule}.topic_name" {
  refers_to = ["azurerm_servicebus_topic.name"]
  to        = { topic_id = target.id }
  exclusive = true
}

convert "resource.azurerm_servicebus_subscription_rule.subscription_name" {
  refers_to = ["azurerm_servicebus_subscription.name"]
  to        = { subscription_id = target.id }
  exclusive = true
}

convert "resource.azurerm_storage_account_network_rules.storage_account_name" {
  refers_to = ["azurerm_storage_account.name"]
  to        = { storage_account_id = target.id }
  exclusive = true
}

convert "resource.azurerm_data_factory_{dataset_azure_blob,dataset_binary,dataset_cosmosdb_sqlapi,dataset_delimited_text,dataset_http,dataset_json,dataset_mysql,dataset_parquet,dataset_postgresql,dataset_snowflake,dataset_sql_server_table,integration_runtime_azure,integration_runtime_azure_ssis,integration_runtime_managed,integration_runtime_self_hosted,linked_service_azure_blob_storage,linked_service_azure_databricks,linked_service_azure_file_storage,linked_service_azure_function,linked_service_azure_sql_database,linked_service_azure_table_storage,linked_service_cosmosdb,linked_service_cosmosdb_mongoapi,linked_service_data_lake_storage_gen2,linked_service_key_vault,linked_service_mysql,linked_service_odata,linked_service_postgresql,linked_service_sftp,linked_service_snowflake,linked_service_sql_server,linked_service_synapse,linked_service_web,pipeline,trigger_schedule}.resource_group_name" { to = {} }
convert "resource.azurerm_{data_factory_linked_service_odbc,lb_backend_address_pool,lb_outbound_rule,lb_probe,lb_rule,storage_account_network_rules}.resource_group_name" { to = {} }
convert "resource.azurerm_servicebus_{namespace_authorization_rule,namespace_network_rule_set,queue,queue_authorization_rule,subscription,subscription_rule,topic,topic_authorization_rule}.resource_group_name" { to = {} }
convert "resource.azurerm_servicebus_{queue_authorization_rule,subscription,subscription_rule,topic_authorization_rule}.namespace_name" { to = {} }
convert "resource.azurerm_servicebus_subscription_rule.topic_name" { to = {} }
convert "data.azurerm_lb_rule.resource_group_name" { to = {} }

# Case matters now

respell "resource.azurerm_key_vault{.access_policy,_access_policy}.certificate_permissions" { as = ["Get", "Backup", "Create", "Delete", "DeleteIssuers", "GetIssuers", "Import", "List", "ListIssuers", "ManageContacts", "ManageIssuers", "Purge", "Recover", "Restore", "SetIssuers", "Update"] }
respell "resource.azurerm_key_vault{.access_policy,_access_policy}.key_permissions" { as = ["Get", "Backup", "Create", "Decrypt", "Delete", "Encrypt", "Import", "List", "Purge", "Recover", "Restore", "Sign", "UnwrapKey", "Update", "Verify", "WrapKey"] }
respell "resource.azurerm_key_vault{.access_policy,_access_policy}.secret_permissions" { as = ["Get", "Backup", "Delete", "List", "Purge", "Recover", "Restore", "Set"] }
respell "resource.azurerm_key_vault{.access_policy,_access_policy}.storage_permissions" { as = ["Get", "Backup", "Delete", "DeleteSAS", "GetSAS", "List", "ListSAS", "Purge", "Recover", "RegenerateKey", "Restore", "Set", "SetSAS", "Update"] }
respell "resource.azurerm_network_security_{group.security_rule,rule}.protocol" { as = ["Tcp", "Udp", "Icmp", "Esp", "Ah"] }
respell "resource.azurerm_network_security_{group.security_rule,rule}.access" { as = ["Allow", "Deny"] }
respell "resource.azurerm_network_security_{group.security_rule,rule}.direction" { as = ["Inbound", "Outbound"] }
respell "resource.azurerm_{network_interface.ip_configuration,lb.frontend_ip_configuration}.private_ip_address_allocation" { as = ["Dynamic", "Static"] }
respell "resource.azurerm_{route,route_table.route}.next_hop_type" { as = ["VirtualAppliance", "VirtualNetworkGateway", "VnetLocal", "Internet", "None"] }
respell "resource.azurerm_lb_{nat_rule,outbound_rule,probe,rule}.protocol" { as = ["Tcp", "Udp", "Http", "Https", "All"] }
respell "resource.azurerm_{container_registry,eventhub_namespace,lb,public_ip,servicebus_namespace}.sku" { as = ["Standard", "Basic", "Premium"] }
respell "resource.azurerm_kubernetes_cluster.network_profile.load_balancer_sku" { as = ["standard", "basic"] }
respell "resource.azurerm_container_group.ip_address_type" { as = ["Public", "Private", "None"] }
respell "resource.azurerm_{container_group,managed_disk}.os_type" { as = ["Linux", "Windows"] }
respell "resource.azurerm_storage_account.account_tier" { as = ["Standard", "Premium"] }
respell "resource.azurerm_storage_account.account_kind" { as = ["StorageV2", "Storage", "BlobStorage", "BlockBlobStorage", "FileStorage"] }
respell "resource.azurerm_storage_account.account_replication_type" { as = ["LRS", "ZRS", "GRS", "RAGRS", "GZRS", "RAGZRS"] }
respell "resource.azurerm_redis_cache.sku_name" { as = ["Standard", "Basic", "Premium"] }
respell "resource.azurerm_virtual_machine_data_disk_attachment.caching" { as = ["ReadWrite", "ReadOnly", "None"] }

# Changed defaults

default "resource.azurerm_storage_account.allow_nested_items_to_be_public" { value = false }
default "resource.azurerm_storage_account.min_tls_version" { value = "TLS1_0" }
default "resource.azurerm_redis_cache.minimum_tls_version" { value = "1.0" }
default "resource.azurerm_{mysql,postgresql}_server.ssl_minimal_tls_version_enforced" { value = "TLSEnforcementDisabled" }
default "resource.azurerm_automation_schedule.timezone" { value = "UTC" }
default "resource.azurerm_firewall.sku_tier" { value = "Standard" }
default "resource.azurerm_firewall.sku_name" { value = self.virtual_hub == null ? "AZFW_VNet" : "AZFW_Hub" }
default "resource.azurerm_frontdoor_rules_engine.rule.match_condition.negate_condition" { value = true }
default "resource.azurerm_iothub_dps.linked_hub.allocation_weight" { value = 0 }
default "resource.azurerm_iothub_dps.linked_hub.apply_allocation_policy" { value = false }
default "resource.azurerm_storage_share.quota" { value = 5120 }
default "resource.azurerm_{purview_account,synapse_workspace}.identity" { value = { type = "SystemAssigned" } }

# A destroy now purges what it used to leave to be recovered.
default "provider.features.api_management.purge_soft_delete_on_destroy" { value = false }
default "provider.features.api_management" { value = { purge_soft_delete_on_destroy = false } }
default "provider.features.log_analytics_workspace" { value = { permanently_delete_on_destroy = false } }
default "provider.features.key_vault.{purge_soft_delete_on_destroy,recover_soft_deleted_key_vaults}" { value = false }

# What held for a vault held for all in it.
default "provider.features.key_vault.purge_soft_deleted_{certificates,keys,secrets}_on_destroy" {
  value = false
  when  = tobool(self.purge_soft_delete_on_destroy) != true
}

default "provider.features.key_vault.recover_soft_deleted_{certificates,keys,secrets}" {
  value = false
  when  = tobool(self.recover_soft_deleted_key_vaults) != true
}

# Arguments that had no effect

delete "provider.{skip_credentials_validation,use_msal}" {}
delete "resource.azurerm_api_management_diagnostic.enabled" {}
delete "resource.azurerm_{backup_policy_file_share,backup_policy_vm,backup_protected_vm,log_analytics_linked_service,log_analytics_storage_insights,netapp_snapshot}.tags" {}
delete "resource.azurerm_container_registry.storage_account_id" {}
delete "resource.azurerm_cosmosdb_account.geo_location.prefix" {}
delete "resource.azurerm_eventgrid_event_subscription.topic_name" {}
delete "resource.azurerm_firewall_policy.dns.network_rule_fqdn_enabled" {}
delete "resource.azurerm_frontdoor.location" {}
delete "resource.azurerm_function_app{,_slot}.client_affinity_enabled" {}
delete "resource.azurerm_hdinsight_{hadoop,hbase,interactive_query,kafka,spark}_cluster.{gateway.enabled,roles.worker_node.min_instance_count}" {}
delete "resource.azurerm_key_vault.soft_delete_enabled" {}
delete "resource.azurerm_lb_backend_address_pool.backend_address" {}
delete "resource.azurerm_{mssql,sql}_database.threat_detection_policy.use_server_default" {}
delete "resource.azurerm_policy_virtual_machine_configuration_assignment.configuration.name" {}
delete "resource.azurerm_purview_account.sku_name" {}
delete "resource.azurerm_spring_cloud_service.trace.instrumentation_key" {}
delete "resource.azurerm_storage_blob_inventory_policy.storage_container_name" {}
delete "resource.azurerm_virtual_hub_connection.{hub_to_vitual_network_traffic_allowed,vitual_network_to_hub_gateways_traffic_allowed}" {}
delete "resource.azurerm_virtual_wan.allow_vnet_to_vnet_traffic" {}
delete "resource.azurerm_virtual_network.vm_protection_enabled" { when = tobool(value) != true }

# Settings that are resources of their own

split "resource.azurerm_{mssql,sql}_database.extended_auditing_policy" {
  into      = "azurerm_mssql_database_extended_auditing_policy"
  with      = { database_id = source.id }
  import_id = "${source.id}/extendedAuditingSettings/default"

  unwrap "extended_auditing_policy" {}
}

split "resource.azurerm_{mssql,sql}_server.extended_auditing_policy" {
  into      = "azurerm_mssql_server_extended_auditing_policy"
  with      = { server_id = source.id }
  import_id = "${source.id}/extendedAuditingSettings/default"

  unwrap "extended_auditing_policy" {}
}

# For a person

manual "resource.azurerm_policy_assignment" {
  step = "declare the assignment type for its scope, such as `azurerm_subscription_policy_assignment`, and import it"
}

manual "resource.azurerm_policy_remediation" {
  step = "declare the remediation type for its scope, such as `azurerm_subscription_policy_remediation`, and import it"
}

manual "resource.azurerm_traffic_manager_endpoint" {
  step = "declare an `azurerm_traffic_manager_azure_endpoint`, or the external or nested one, and import it"
}

manual "resource.azurerm_api_management_property" {
  step = "declare an `azurerm_api_management_named_value` and import it"
}

manual "resource.azurerm_api_management_api_operation.{request,response}.representation.sample" {
  step = "write an `example` block"
}

manual "resource.azurerm_eventgrid_event_subscription.{eventhub,hybrid_connection}_endpoint" {
  step = "set the argument of the same name that ends in `_id`"
}

manual "resource.azurerm_function_app.storage_connection_string" {
  step = "set `storage_account_name` and `storage_account_access_key`"
}

manual "resource.azurerm_iothub.ip_filter_rule" {
  step = "write a `network_rule_set` block with the addresses to allow"
}

manual "resource.azurerm_nat_gateway.public_ip_{address,prefix}_ids" {
  step = "declare an `azurerm_nat_gateway_public_ip_association`, or one for a prefix, for each ID, and import it"
}

manual "resource.azurerm_netapp_volume.export_policy_rule.{cifs,nfsv3,nfsv4}_enabled" {
  step = "list the protocols in `protocols_enabled`"
}

manual "resource.azurerm_policy_set_definition.{policy_definitions,policy_definition_reference.parameters}" {
  step = "write `policy_definition_reference` blocks with `parameter_values`"
}

manual "resource.azurerm_signalr_service.features" {
  step = "set `connectivity_logs_enabled`, `messaging_logs_enabled`, `live_trace_enabled` and `service_mode`"
}

manual "resource.azurerm_spring_cloud_java_deployment.{cpu,memory_in_gb}" {
  step = "set `cpu` and `memory` in a `quota` block"
}

manual "resource.azurerm_virtual_desktop_host_pool.registration_info" {
  step = "declare an `azurerm_virtual_desktop_host_pool_registration_info`"
}

manual "resource.azurerm_virtual_network.vm_protection_enabled" {
  step = "write a `ddos_protection_plan` block"
}

note "resource.azurerm_mssql_server.minimum_tls_version" {
  when = value == null
  text = "without `minimum_tls_version` the server now asks for TLS 1.2, which cannot be undone"
}

note "resource.azurerm_{mariadb,mysql,postgresql}_server.auto_grow_enabled" {
  when = value == null
  text = "without `auto_grow_enabled` the storage now grows by itself"
}

note "resource.azurerm_data_factory_trigger_schedule.activated" {
  when = value == null
  text = "without `activated` this trigger is now started"
}

note "resource.azurerm_iothub.fallback_route" {
  when = value == null
  text = "a new hub without `fallback_route` now gets one that is on"
}

note "resource.azurerm_kubernetes_cluster.role_based_access_control_enabled" {
  when = value == null
  text = "without `role_based_access_control_enabled` this is now true, which replaces a cluster that has it off"
}

note "resource.azurerm_storage_account_customer_managed_key" {
  text = "A storage account whose key is set by azurerm_storage_account_customer_managed_key needs `ignore_changes = [customer_managed_key]`, or a plan takes the key away."
}

note "resource.azurerm_resource_group" {
  text = "Destroying a resource group now fails while it holds resources that Terraform does not manage."
}

note "resource.azurerm_api_management" {
  text = "A new API Management service no longer has the sample API and products."
}

note "resource.azurerm_database_migration_service" {
  text = "A database migration service is now destroyed even while it runs tasks."
}

note "resource.azurerm_eventhub_namespace_customer_managed_key" {
  text = "Destroying an azurerm_eventhub_namespace_customer_managed_key no longer takes the key off the namespace."
}
