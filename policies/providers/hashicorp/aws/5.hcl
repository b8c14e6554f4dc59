# Renames

rename "provider.s3_force_path_style" { to = "s3_use_path_style" }
rename "resource.aws_autoscaling_attachment.alb_target_group_arn" { to = "lb_target_group_arn" }
rename "resource.aws_db_instance.name" { to = "db_name" }
rename "resource.aws_connect_hours_of_operation.hours_of_operation_arn" { to = "arn" }
rename "data.aws_connect_hours_of_operation.hours_of_operation_arn" { to = "arn" }
rename "resource.aws_elasticache_replication_group.availability_zones" { to = "preferred_cache_cluster_azs" }
rename "resource.aws_elasticache_replication_group.number_cache_clusters" { to = "num_cache_clusters" }
rename "resource.aws_elasticache_replication_group.replication_group_description" { to = "description" }
rename "data.aws_elasticache_replication_group.number_cache_clusters" { to = "num_cache_clusters" }
rename "data.aws_elasticache_replication_group.replication_group_description" { to = "description" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.s3_backup_configuration.buffer_interval" { to = "buffering_interval" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.s3_backup_configuration.buffer_size" { to = "buffering_size" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.buffer_interval" { to = "buffering_interval" }
rename "resource.aws_kinesis_firehose_delivery_stream.extended_s3_configuration.buffer_size" { to = "buffering_size" }
rename "resource.aws_kinesis_firehose_delivery_stream.redshift_configuration.s3_backup_configuration.buffer_interval" { to = "buffering_interval" }
rename "resource.aws_kinesis_firehose_delivery_stream.redshift_configuration.s3_backup_configuration.buffer_size" { to = "buffering_size" }
rename "resource.aws_msk_cluster.broker_node_group_info.ebs_volume_size" { to = "storage_info.ebs_storage_info.volume_size" }
rename "resource.aws_dms_endpoint.s3_settings.ignore_headers_row" { to = "ignore_header_rows" }

# Values that take another form

convert "provider.shared_credentials_file" {
  to = { shared_credentials_files = value == null ? null : [value] }
}

convert "provider.assume_role.duration_seconds" {
  to = { duration = value == null ? null : "${value}s" }
}

convert "data.aws_iam_policy_document.source_json" {
  to = { source_policy_documents = compact([value]) }
}

convert "data.aws_iam_policy_document.override_json" {
  to = { override_policy_documents = compact([value]) }
}

convert "resource.aws_autoscaling_group.tags" {
  to = { tag = value }
}

convert "resource.aws_budgets_budget.cost_filters" {
  to = { cost_filter = [for name, filter in coalesce(value, {}) : { name = name, values = [filter] }] }
}

# Changed defaults

default "resource.aws_rds_cluster.engine" { value = "aurora" }
default "resource.aws_rds_cluster_instance.engine" { value = "aurora" }

# Arguments that have had no effect since EC2-Classic was retired

delete "provider.skip_get_ec2_platforms" {}
delete "resource.aws_db_instance.security_group_names" {}
delete "resource.aws_elasticache_cluster.security_group_names" {}
delete "resource.aws_redshift_cluster.cluster_security_groups" {}
delete "resource.aws_vpc.enable_classiclink" {}
delete "resource.aws_vpc.enable_classiclink_dns_support" {}
delete "resource.aws_default_vpc.enable_classiclink" {}
delete "resource.aws_default_vpc.enable_classiclink_dns_support" {}
delete "resource.aws_vpc_peering_connection.accepter.allow_classic_link_to_remote_vpc" {}
delete "resource.aws_vpc_peering_connection.accepter.allow_vpc_to_remote_classic_link" {}
delete "resource.aws_vpc_peering_connection.requester.allow_classic_link_to_remote_vpc" {}
delete "resource.aws_vpc_peering_connection.requester.allow_vpc_to_remote_classic_link" {}
delete "resource.aws_vpc_peering_connection_accepter.accepter.allow_classic_link_to_remote_vpc" {}
delete "resource.aws_vpc_peering_connection_accepter.accepter.allow_vpc_to_remote_classic_link" {}
delete "resource.aws_vpc_peering_connection_accepter.requester.allow_classic_link_to_remote_vpc" {}
delete "resource.aws_vpc_peering_connection_accepter.requester.allow_vpc_to_remote_classic_link" {}
delete "resource.aws_vpc_peering_connection_options.accepter.allow_classic_link_to_remote_vpc" {}
delete "resource.aws_vpc_peering_connection_options.accepter.allow_vpc_to_remote_classic_link" {}
delete "resource.aws_vpc_peering_connection_options.requester.allow_classic_link_to_remote_vpc" {}
delete "resource.aws_vpc_peering_connection_options.requester.allow_vpc_to_remote_classic_link" {}
delete "resource.aws_launch_configuration.vpc_classic_link_id" {}
delete "resource.aws_launch_configuration.vpc_classic_link_security_groups" {}

# For a person

manual "resource.aws_ecs_cluster.capacity_providers" {
  step = "move it to an `aws_ecs_cluster_capacity_providers` resource"
}

manual "resource.aws_ecs_cluster.default_capacity_provider_strategy" {
  step = "move it to an `aws_ecs_cluster_capacity_providers` resource"
}

manual "resource.aws_secretsmanager_secret.rotation_lambda_arn" {
  step = "declare an `aws_secretsmanager_secret_rotation` resource and import it"
}

manual "resource.aws_secretsmanager_secret.rotation_rules" {
  step = "declare an `aws_secretsmanager_secret_rotation` resource and import it"
}

manual "resource.aws_elasticache_replication_group.cluster_mode.num_node_groups" {
  step = "set it on the resource itself, and delete the `cluster_mode` block"
}

manual "resource.aws_elasticache_replication_group.cluster_mode.replicas_per_node_group" {
  step = "set it on the resource itself, and delete the `cluster_mode` block"
}

manual "resource.aws_wafv2_web_acl.rule.statement.managed_rule_group_statement.excluded_rule" {
  step = "write a `rule_action_override` block whose action is `count`"
}

manual "resource.aws_route_table.route.instance_id" {
  step = "set `network_interface_id` to the instance's `primary_network_interface_id`"
}

manual "resource.aws_kinesis_firehose_delivery_stream.s3_configuration" {
  step = "move it into the block of the destination, or use `extended_s3_configuration` for S3 itself"
}

manual "data.aws_subnet_ids" {
  step = "use `aws_subnets` with a filter on `vpc-id`; its `ids` is a list, not a set"
}

note "resource.aws_db_instance" {
  text = "The `id` of an aws_db_instance is now its resource ID. Where you need its name, read `identifier`."
}
