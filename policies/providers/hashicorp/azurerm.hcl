major "2" {
  guide = "https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/guides/2.0-upgrade-guide"
}

major "3" {
  guide = "https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/guides/3.0-upgrade-guide"
}

major "4" {
  guide = "https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/guides/4.0-upgrade-guide"
}

major "5" {
  guide = "https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/guides/5.0-upgrade-guide"
}

replacement "resource.azurerm_kubernetes_cluster.api_server_authorized_ip_ranges" {
  advice = "set `authorized_ip_ranges` in an `api_server_access_profile` block"
}

replacement "resource.azurerm_kubernetes_cluster.automatic_channel_upgrade" {
  advice = "rename it to `automatic_upgrade_channel`"
}

replacement "resource.azurerm_kubernetes_cluster.default_node_pool.enable_auto_scaling" {
  advice = "rename it to `auto_scaling_enabled`"
}

replacement "resource.azurerm_kubernetes_cluster.network_profile.docker_bridge_cidr" {
  advice = "delete it"
}

replacement "resource.azurerm_kubernetes_cluster_node_pool.enable_auto_scaling" {
  advice = "rename it to `auto_scaling_enabled`"
}

replacement "resource.azurerm_monitor_diagnostic_setting.log" {
  advice = "write an `enabled_log` block for each category that is on"
}

replacement "resource.azurerm_mysql_server" {
  advice = "migrate to `azurerm_mysql_flexible_server`"
}

replacement "resource.azurerm_network_interface.enable_accelerated_networking" {
  advice = "rename it to `accelerated_networking_enabled`"
}

replacement "resource.azurerm_network_interface.enable_ip_forwarding" {
  advice = "rename it to `ip_forwarding_enabled`"
}

replacement "resource.azurerm_redis_cache.enable_non_ssl_port" {
  advice = "rename it to `non_ssl_port_enabled`"
}

replacement "resource.azurerm_route_table.disable_bgp_route_propagation" {
  advice = "set `bgp_route_propagation_enabled` to the opposite value"
}

replacement "resource.azurerm_sql_database" {
  advice = "use `azurerm_mssql_database`"
}

replacement "resource.azurerm_sql_firewall_rule" {
  advice = "use `azurerm_mssql_firewall_rule`"
}

replacement "resource.azurerm_sql_server" {
  advice = "use `azurerm_mssql_server`"
}

replacement "resource.azurerm_storage_account.allow_blob_public_access" {
  advice = "rename it to `allow_nested_items_to_be_public`"
}

replacement "resource.azurerm_storage_account.enable_https_traffic_only" {
  advice = "rename it to `https_traffic_only_enabled`"
}

replacement "resource.azurerm_subnet.address_prefix" {
  advice = "put it in the list `address_prefixes`"
}

replacement "resource.azurerm_subnet.enforce_private_link_endpoint_network_policies" {
  advice = "set `private_endpoint_network_policies`"
}

replacement "resource.azurerm_subnet.private_endpoint_network_policies_enabled" {
  advice = "set `private_endpoint_network_policies` to \"Enabled\" or \"Disabled\""
}

replacement "resource.azurerm_template_deployment" {
  advice = "use `azurerm_resource_group_template_deployment`"
}
