# Renames

rename "resource.aws_autoscaling_attachment.alb_target_group_arn" {
  to        = "lb_target_group_arn"
  exclusive = true
}

rename "resource.aws_db_instance.name" {
  to        = "db_name"
  exclusive = true
}

rename "resource.aws_connect_hours_of_operation.hours_of_operation_arn" { to = "arn" }
rename "data.aws_connect_hours_of_operation.hours_of_operation_arn" { to = "arn" }

rename "resource.aws_elasticache_replication_group.availability_zones" {
  to        = "preferred_cache_cluster_azs"
  exclusive = true
}

rename "resource.aws_elasticache_replication_group.number_cache_clusters" {
  to        = "num_cache_clusters"
  exclusive = true
}

rename "resource.aws_elasticache_replication_group.replication_group_description" {
  to        = "description"
  exclusive = true
}

rename "data.aws_elasticache_replication_group.number_cache_clusters" { to = "num_cache_clusters" }
rename "data.aws_elasticache_replication_group.replication_group_description" { to = "description" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.s3_backup_configuration.buffer_interval" { to = "buffering_interval" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.s3_backup_configuration.buffer_size" { to = "buffering_size" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.buffer_interval" { to = "buffering_interval" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.buffer_size" { to = "buffering_size" }
rename "resource.aws_kinesis_firehose_delivery_stream.redshift_configuration.s3_backup_configuration.buffer_interval" { to = "buffering_interval" }
rename "resource.aws_kinesis_firehose_delivery_stream.redshift_configuration.s3_backup_configuration.buffer_size" { to = "buffering_size" }

rename "resource.aws_msk_cluster.broker_node_group_info.ebs_volume_size" {
  to        = "storage_info.ebs_storage_info.volume_size"
  exclusive = true
}

rename "resource.aws_medialive_multiplex_program.multiplex_program_settings.video_settings.statemux_settings" { to = "statmux_settings" }
rename "resource.aws_connect_queue.quick_connect_ids_associated" { to = "quick_connect_ids" }
rename "resource.aws_connect_routing_profile.queue_configs_associated" { to = "queue_configs" }
unwrap "resource.aws_elasticache_replication_group.cluster_mode" { exclusive = true }

rename "provider.s3_force_path_style" {
  to    = "s3_use_path_style"
  merge = tobool(old) == true || tobool(new) == true
}

# A rule that was excluded was only counted.
default "resource.aws_wafv2_web_acl.rule.statement.{managed_rule_group_statement,rule_group_reference_statement}.excluded_rule.action_to_use" {
  value = { count = {} }
}

rename "resource.aws_wafv2_web_acl.rule.statement.{managed_rule_group_statement,rule_group_reference_statement}.excluded_rule" {
  to        = "rule_action_override"
  exclusive = true
}

# Attributes that mean something else

read "resource.aws_db_instance.id" { as = self.identifier }
read "resource.aws_lightsail_instance.ipv6_address" { as = try(self.ipv6_addresses[0], null) }

# Values that take another form

convert "provider.shared_credentials_file" {
  to        = { shared_credentials_files = compact([value]) }
  exclusive = true
}

convert "provider.assume_role.duration_seconds" {
  to        = { duration = coalesce(value, 0) == 0 ? null : "${value}s" }
  exclusive = true
}

# `source_json` was read before the list, and `override_json` after it.
convert "data.aws_iam_policy_document.source_json" {
  to    = { source_policy_documents = compact([value]) }
  merge = concat(old, coalesce(new, []))
}

convert "data.aws_iam_policy_document.override_json" {
  to    = { override_policy_documents = compact([value]) }
  merge = concat(coalesce(new, []), old)
}

convert "resource.aws_autoscaling_group.tags" {
  to        = { tag = value }
  exclusive = true
}

convert "resource.aws_budgets_budget.cost_filters" {
  to        = { cost_filter = [for name, filter in coalesce(value, {}) : { name = name, values = [filter] }] }
  exclusive = true
}

convert "resource.aws_ce_anomaly_subscription.threshold" {
  to = {
    threshold_expression = value == null ? null : {
      dimension = { key = "ANOMALY_TOTAL_IMPACT_ABSOLUTE", match_options = ["GREATER_THAN_OR_EQUAL"], values = [tostring(value)] }
    }
  }
}

convert "resource.aws_{route,route_table.route}.instance_id" {
  refers_to = ["aws_instance.id"]
  to        = { network_interface_id = target.primary_network_interface_id }
  exclusive = true
}

convert "resource.aws_{route,route_table.route}.instance_id" {
  when = value == null || value == ""
  to   = {}
}

# Changed defaults

default "resource.aws_cloudwatch_event_target.ecs_target.propagate_tags" { value = "TASK_DEFINITION" }
default "resource.aws_opensearch_domain.engine_version" { value = "OpenSearch_1.1" }
default "resource.aws_launch_template.metadata_options.{http_protocol_ipv6,instance_metadata_tags}" { value = "disabled" }
default "resource.aws_rds_cluster.engine" { value = "aurora" }
default "resource.aws_rds_cluster_instance.engine" { value = "aurora" }

default "resource.aws_fsx_ontap_volume.security_style" {
  since = "5.1.0"
  value = "UNIX"
}

# Arguments that had no effect, most since EC2-Classic was retired

delete "resource.aws_dms_endpoint.s3_settings.ignore_headers_row" {}
delete "resource.aws_wafv2_web_acl_logging_configuration.redacted_fields.{all_query_arguments,body,single_query_argument}" {}
delete "provider.skip_get_ec2_platforms" {}
delete "resource.aws_db_instance.security_group_names" {}
delete "resource.aws_elasticache_cluster.security_group_names" {}
delete "resource.aws_redshift_cluster.cluster_security_groups" {}
delete "resource.aws_{vpc,default_vpc}.enable_classiclink{,_dns_support}" {}
delete "resource.aws_vpc_peering_connection{,_accepter,_options}.{accepter,requester}.{allow_classic_link_to_remote_vpc,allow_vpc_to_remote_classic_link}" {}
delete "resource.aws_launch_configuration.vpc_classic_link_{id,security_groups}" {}

# Settings that are resources of their own

split "resource.aws_ecs_cluster.capacity_providers" {
  into      = "aws_ecs_cluster_capacity_providers"
  takes     = ["default_capacity_provider_strategy"]
  with      = { cluster_name = source.name }
  import_id = source.name
}

split "resource.aws_ecs_cluster.default_capacity_provider_strategy" {
  into      = "aws_ecs_cluster_capacity_providers"
  with      = { cluster_name = source.name }
  import_id = source.name
}

split "resource.aws_secretsmanager_secret.rotation_lambda_arn" {
  into      = "aws_secretsmanager_secret_rotation"
  takes     = ["rotation_rules"]
  with      = { secret_id = source.id }
  import_id = source.id
}

split "resource.aws_networkmanager_core_network.policy_document" {
  into      = "aws_networkmanager_core_network_policy_attachment"
  with      = { core_network_id = source.id }
  import_id = source.id
}

# For a person

manual "{resource,data}.aws_secretsmanager_secret.{rotation_enabled,rotation_rules}" {
  step = "use `aws_secretsmanager_secret_rotation` for it"
}

manual "resource.aws_route_table.route.instance_id" {
  step = "set `network_interface_id` to the instance's `primary_network_interface_id`"
}

manual "resource.aws_ec2_client_vpn_network_association.security_groups" {
  step = "set `security_group_ids` on the `aws_ec2_client_vpn_endpoint`"
}

manual "resource.aws_{db,elasticache,redshift}_security_group" {
  step = "EC2-Classic is retired: use an `aws_security_group`, and take this out of the code and the state"
}

manual "resource.aws_macie_{member_account,s3_bucket}_association" {
  step = "Macie Classic is retired: take this out of the code and the state"
}

manual "resource.aws_kinesis_firehose_delivery_stream.destination" {
  when = value == "s3"
  step = "write \"extended_s3\" for \"s3\", with an `extended_s3_configuration` block"
}

manual "resource.aws_kinesis_firehose_delivery_stream.s3_configuration" {
  step = "move it into the block of the destination, or use `extended_s3_configuration` for S3 itself"
}

manual "data.aws_subnet_ids" {
  step = "use `aws_subnets` with a filter on `vpc-id`; its `ids` is a list, not a set"
}

note "resource.aws_{docdb,neptune,rds}_cluster.snapshot_identifier" {
  text = "A new `snapshot_identifier` now replaces the cluster, where it changed nothing."
}

note "resource.aws_servicecatalog_product" {
  text = "New `provisioning_artifact_parameters` now replace an aws_servicecatalog_product."
}

note "resource.aws_s3_object{,_copy}.acl" {
  when = value == null
  text = "an object without `acl` is no longer sent the ACL \"private\", so a plan no longer undoes a change to its ACL"
}

note "provider.default_tags" {
  text = "A resource's own tag now wins over the same key in `default_tags`, and a tag with an empty value is sent."
}
