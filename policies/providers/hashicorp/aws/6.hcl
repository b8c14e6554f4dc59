# Renames

rename "resource.aws_batch_compute_environment.compute_environment_name" { to = "name" }
rename "resource.aws_batch_compute_environment.compute_environment_name_prefix" { to = "name_prefix" }
rename "data.aws_batch_compute_environment.compute_environment_name" { to = "name" }

rename "resource.aws_dx_gateway_association.vpn_gateway_id" {
  to        = "associated_gateway_id"
  exclusive = true
}

rename "resource.aws_instance.cpu_core_count" {
  to        = "cpu_options.core_count"
  exclusive = true
}

rename "resource.aws_instance.cpu_threads_per_core" {
  to        = "cpu_options.threads_per_core"
  exclusive = true
}

rename "resource.aws_spot_instance_request.cpu_core_count" {
  to        = "cpu_options.core_count"
  exclusive = true
}

rename "resource.aws_spot_instance_request.cpu_threads_per_core" {
  to        = "cpu_options.threads_per_core"
  exclusive = true
}

rename "resource.aws_opensearch_domain.kibana_endpoint" { to = "dashboard_endpoint" }
rename "data.aws_opensearch_domain.kibana_endpoint" { to = "dashboard_endpoint" }
rename "data.aws_identitystore_{group,user}.filter" { to = "alternate_identifier.unique_attribute" }

# Attributes that mean something else

read "resource.aws_cloudfront_key_value_store.id" { as = self.name }
read "resource.aws_sagemaker_image_version.id" { as = self.image_name }

# `region` now says where the provider sends its requests. What it meant before has a new name.

rename "resource.aws_s3_bucket.region" { to = "bucket_region" }
rename "data.aws_s3_bucket.region" { to = "bucket_region" }
rename "resource.aws_cloudformation_stack_set_instance.region" { to = "stack_set_instance_region" }
rename "resource.aws_config_aggregate_authorization.region" { to = "authorized_aws_region" }
rename "resource.aws_dx_hosted_connection.region" { to = "connection_region" }
rename "resource.aws_servicequotas_template.region" { to = "aws_region" }
rename "data.aws_servicequotas_templates.region" { to = "aws_region" }
rename "resource.aws_ssmincidents_replication_set.region" { to = "regions" }
rename "data.aws_ssmincidents_replication_set.region" { to = "regions" }
rename "data.aws_vpc_endpoint_service.region" { to = "service_region" }
rename "data.aws_vpc_peering_connection.region" { to = "requester_region" }

# Values that take another form

convert "resource.aws_eip.vpc" {
  to        = { domain = tobool(value) == true ? "vpc" : null }
  read      = self.domain == "vpc"
  exclusive = true
}

convert "resource.aws_eks_addon.resolve_conflicts" {
  to = {
    resolve_conflicts_on_create = value == "PRESERVE" ? "NONE" : value
    resolve_conflicts_on_update = value
  }
  read      = self.resolve_conflicts_on_update
  exclusive = true
}

convert "resource.aws_batch_job_queue.compute_environments" {
  to   = { compute_environment_order = [for index, arn in coalesce(value, []) : { order = index, compute_environment = arn }] }
  read = tolist(self.compute_environment_order[*].compute_environment)
}

convert "resource.aws_guardduty_organization_configuration.auto_enable" {
  to        = { auto_enable_organization_members = value == null ? null : tobool(value) ? "NEW" : "NONE" }
  read      = self.auto_enable_organization_members != "NONE"
  exclusive = true
}

convert "resource.aws_networkmanager_core_network.base_policy_region" {
  to        = { base_policy_regions = value == null ? null : [value] }
  exclusive = true
}

convert "resource.aws_ssm_association.instance_id" {
  to = { targets = [for id in compact([value]) : { key = "InstanceIds", values = [id] }] }
}

convert "resource.aws_flow_log.log_group_name" {
  refers_to = ["aws_cloudwatch_log_group.name", "aws_cloudwatch_log_group.id"]
  to        = { log_destination = target.arn }
  exclusive = true
}

# These no longer take 0 and 1 for false and true.

convert "resource.aws_accessanalyzer_archive_rule.filter.exists" {
  to             = { exists = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_{alb_target_group,lb_target_group}.preserve_client_ip" {
  to             = { preserve_client_ip = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_cloudtrail_event_data_store.suspend" {
  to             = { suspend = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_spot_fleet_request.terminate_instances_on_delete" {
  to             = { terminate_instances_on_delete = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_{elasticache_cluster,elasticache_replication_group}.auto_minor_version_upgrade" {
  to             = { auto_minor_version_upgrade = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_elasticache_replication_group.at_rest_encryption_enabled" {
  to             = { at_rest_encryption_enabled = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_evidently_feature.variations.value.bool_value" {
  to             = { bool_value = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_{imagebuilder_container_recipe.instance_configuration.block_device_mapping.ebs,imagebuilder_image_recipe.block_device_mapping.ebs,launch_template.block_device_mappings.ebs,launch_template.network_interfaces}.delete_on_termination" {
  to             = { delete_on_termination = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_{imagebuilder_container_recipe.instance_configuration.block_device_mapping.ebs,imagebuilder_image_recipe.block_device_mapping.ebs,launch_template.block_device_mappings.ebs}.encrypted" {
  to             = { encrypted = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_launch_template.ebs_optimized" {
  to             = { ebs_optimized = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_launch_template.network_interfaces.associate_carrier_ip_address" {
  to             = { associate_carrier_ip_address = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_launch_template.network_interfaces.associate_public_ip_address" {
  to             = { associate_public_ip_address = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_launch_template.network_interfaces.primary_ipv6" {
  to             = { primary_ipv6 = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

convert "resource.aws_mq_broker.logs.audit" {
  to             = { audit = tostring(value) == "1" ? true : tostring(value) == "0" ? false : value }
  constants_only = true
}

# Changed defaults

default "resource.aws_redshift_cluster.encrypted" { value = false }
default "resource.aws_redshift_cluster.publicly_accessible" { value = true }
default "resource.aws_wafv2_web_acl.rule.statement.managed_rule_group_statement.managed_rule_group_configs.aws_managed_rules_bot_control_rule_set.enable_machine_learning" { value = true }
default "resource.aws_cur_report_definition.s3_prefix" { value = "" }

default "resource.aws_elasticache_replication_group.auth_token_update_strategy" {
  value     = "ROTATE"
  only_with = ["auth_token"]
}

# Arguments that had no effect

delete "data.aws_quicksight_data_set.tags_all" {}
delete "data.aws_service_discovery_service.tags_all" {}
delete "resource.aws_cloudfront_response_headers_policy.etag" {}
delete "resource.aws_redshift_cluster.cluster_public_key" {}
delete "resource.aws_redshift_cluster.cluster_revision_number" {}
delete "resource.aws_redshift_cluster.endpoint" {}
delete "provider.endpoints.{iotanalytics,iotevents,opsworks,sdb,simpledb,worklink}" {}

delete "resource.aws_{lb,alb}_listener.mutual_authentication.{advertise_trust_store_ca_names,ignore_client_certificate_expiry,trust_store_arn}" {
  when = lower(self.mode) != "verify"
}

# A destroy now always resets the account.
delete "resource.aws_api_gateway_account.reset_on_delete" { when = tobool(value) == true }

# Settings that are resources of their own

split "resource.aws_redshift_cluster.logging" {
  into      = "aws_redshift_logging"
  when      = tobool(value.enable) == true
  with      = { cluster_identifier = source.id }
  import_id = source.id

  convert "logging.enable" { to = {} }
  unwrap "logging" {}
}

split "resource.aws_redshift_cluster.snapshot_copy" {
  into      = "aws_redshift_snapshot_copy"
  with      = { cluster_identifier = source.id }
  import_id = source.id

  rename "snapshot_copy.grant_name" { to = "snapshot_copy_grant_name" }
  unwrap "snapshot_copy" {}
}

# For a person

manual "resource.aws_api_gateway_account.reset_on_delete" {
  step = "delete it: a destroy now always resets the account, unless a `removed` block forgets the resource"
}

# The stage serves live traffic, and has settings that the deployment never held.
manual "resource.aws_api_gateway_deployment.stage_name" {
  step = "declare an `aws_api_gateway_stage` and import the existing stage"
}

manual "resource.aws_api_gateway_deployment.{canary_settings,stage_description}" {
  step = "declare an `aws_api_gateway_stage` with this setting and import the existing stage"
}

manual "resource.aws_dms_endpoint.s3_settings" {
  step = "declare an `aws_dms_s3_endpoint` in its place, and import it"
}

manual "{resource,data}.aws_{launch_template.elastic_gpu_specifications,launch_template.elastic_inference_accelerator,ecs_task_definition.inference_accelerator}" {
  step = "AWS has ended this service: delete the setting, and choose an instance type with an accelerator if you need one"
}

manual "{resource.aws_sagemaker_notebook_instance.accelerator_types,data.aws_ecs_task_execution.overrides.inference_accelerator_overrides}" {
  step = "AWS has ended this service: delete the setting, and choose an instance type with an accelerator if you need one"
}

manual "resource.aws_spot_instance_request.block_duration_minutes" {
  step = "AWS has ended Spot blocks: delete it"
}

manual "resource.aws_db_instance.character_set_name" {
  when = value != null && (self.replicate_source_db != null || self.snapshot_identifier != null || self.restore_to_point_in_time != null || self.s3_import != null)
  step = "leave it out for a replica or a restored database, which takes the character set of its source"
}

note "resource.aws_api_gateway_account.reset_on_delete" {
  when = value == null
  text = "destroying this now resets the account's settings; a `removed` block forgets it without that"
}

note "resource.aws_instance.user_data" {
  text = "aws 6 keeps an instance's `user_data` in the state as clear text, and no longer as a hash."
}

note "data.aws_ami.most_recent" {
  when = tobool(value) == true && self.owners == null
  text = "with `most_recent`, aws 6 fails unless this has `owners`, or a filter on `image-id` or `owner-id`"
}

note "resource.aws_cognito_user_in_group.id" {
  text = "this `id` is now the pool, the group and the user, joined by commas"
}
