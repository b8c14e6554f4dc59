major "3" {
  guide = "https://registry.terraform.io/providers/hashicorp/aws/latest/docs/guides/version-3-upgrade"
}

major "4" {
  guide = "https://registry.terraform.io/providers/hashicorp/aws/latest/docs/guides/version-4-upgrade"
}

major "5" {
  guide = "https://registry.terraform.io/providers/hashicorp/aws/latest/docs/guides/version-5-upgrade"
}

major "6" {
  guide = "https://registry.terraform.io/providers/hashicorp/aws/latest/docs/guides/version-6-upgrade"
}

replacement "resource.aws_api_gateway_deployment.stage_name" {
  advice = "declare an `aws_api_gateway_stage` and import the existing stage"
}

replacement "resource.aws_autoscaling_attachment.alb_target_group_arn" {
  advice = "rename it to `lb_target_group_arn`"
}

replacement "resource.aws_autoscaling_group.tags" {
  advice = "write one `tag` block for each tag"
}

replacement "resource.aws_batch_compute_environment.compute_environment_name" {
  advice = "rename it to `name`"
}

replacement "resource.aws_batch_job_queue.compute_environments" {
  advice = "write one `compute_environment_order` block for each environment"
}

replacement "resource.aws_db_instance.name" {
  advice = "rename it to `db_name`"
}

replacement "resource.aws_dms_endpoint.s3_settings" {
  advice = "use an `aws_dms_s3_endpoint` resource"
}

replacement "resource.aws_eip.vpc" {
  advice = "write `domain = \"vpc\"`"
}

replacement "resource.aws_eks_addon.resolve_conflicts" {
  advice = "set `resolve_conflicts_on_create` and `resolve_conflicts_on_update`"
}

replacement "resource.aws_elasticache_replication_group.availability_zones" {
  advice = "rename it to `preferred_cache_cluster_azs`"
}

replacement "resource.aws_elasticache_replication_group.number_cache_clusters" {
  advice = "rename it to `num_cache_clusters`"
}

replacement "resource.aws_elasticache_replication_group.replication_group_description" {
  advice = "rename it to `description`"
}

replacement "resource.aws_flow_log.log_group_name" {
  advice = "set `log_destination` to the log group's ARN"
}

replacement "resource.aws_guardduty_organization_configuration.auto_enable" {
  advice = "set `auto_enable_organization_members`"
}

replacement "resource.aws_instance.cpu_core_count" {
  advice = "set `core_count` in a `cpu_options` block"
}

replacement "resource.aws_instance.cpu_threads_per_core" {
  advice = "set `threads_per_core` in a `cpu_options` block"
}

replacement "resource.aws_route.instance_id" {
  advice = "set `network_interface_id` to the instance's `primary_network_interface_id`"
}

replacement "resource.aws_s3_bucket.grant" {
  advice = "move it to an `aws_s3_bucket_acl` with the ID of the bucket's owner, and import that"
}

replacement "resource.aws_vpc.enable_classiclink" {
  advice = "delete it, as EC2-Classic is retired"
}

replacement "resource.aws_vpc.enable_classiclink_dns_support" {
  advice = "delete it, as EC2-Classic is retired"
}
