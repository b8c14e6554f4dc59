# Renames

rename "resource.aws_elasticache_global_replication_group.actual_engine_version" { to = "engine_version_actual" }

rename "resource.aws_fsx_ontap_storage_virtual_machine.active_directory_configuration.self_managed_active_directory_configuration.organizational_unit_distinguidshed_name" {
  to        = "organizational_unit_distinguished_name"
  exclusive = true
}

rename "resource.aws_spot_instance_request.instance_interruption_behaviour" {
  to        = "instance_interruption_behavior"
  exclusive = true
}

# Attributes that mean something else

read "data.aws_cloudwatch_log_group.arn" { as = "${self.arn}:*" }

# Changed defaults

default "resource.aws_cloudwatch_event_target.ecs_target.launch_type" { value = "EC2" }
default "resource.aws_iam_user_login_profile.password_reset_required" { value = true }

# Until then new user data replaced the instance. The argument that brings this back came in 4.7.
default "resource.aws_instance.user_data_replace_on_change" {
  since = "4.2.0"
  value = true
  when  = self.user_data != null || self.user_data_base64 != null
}

# An empty string no longer stands for null

convert "resource.aws_cloudwatch_event_target.ecs_target.launch_type" {
  to             = { launch_type = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_{default_network_acl.egress,default_network_acl.ingress,network_acl.egress,network_acl.ingress,default_route_table.route,route_table.route}.cidr_block" {
  to             = { cidr_block = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_{default_network_acl.egress,default_network_acl.ingress,network_acl.egress,network_acl.ingress,default_route_table.route,route_table.route,vpc,vpc_ipv6_cidr_block_association}.ipv6_cidr_block" {
  to             = { ipv6_cidr_block = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_route.destination_cidr_block" {
  to             = { destination_cidr_block = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_route.destination_ipv6_cidr_block" {
  to             = { destination_ipv6_cidr_block = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_instance.private_ip" {
  to             = { private_ip = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_efs_mount_target.ip_address" {
  to             = { ip_address = value == "" ? null : value }
  constants_only = true
}

convert "resource.aws_elasticsearch_domain.ebs_options.volume_type" {
  to             = { volume_type = value == "" ? null : value }
  constants_only = true
}

# What had no effect

delete "resource.aws_batch_compute_environment.compute_resources" { when = lower(self.type) == "unmanaged" }

# A bucket's settings are resources of their own. 4.0 to 4.8 insist on that, and later releases warn.

split "resource.aws_s3_bucket.acceleration_status" {
  into      = "aws_s3_bucket_accelerate_configuration"
  with      = { bucket = source.id }
  import_id = source.id

  rename "acceleration_status" { to = "status" }
}

split "resource.aws_s3_bucket.acl" {
  into      = "aws_s3_bucket_acl"
  with      = { bucket = source.id }
  import_id = "${source.id},${value}"
}

split "resource.aws_s3_bucket.cors_rule" {
  into      = "aws_s3_bucket_cors_configuration"
  with      = { bucket = source.id }
  import_id = source.id
}

split "resource.aws_s3_bucket.lifecycle_rule" {
  into      = "aws_s3_bucket_lifecycle_configuration"
  with      = { bucket = source.id }
  import_id = source.id

  manual "lifecycle_rule.id" {
    when = value == null
    step = "give each lifecycle rule the `id` that it has in the bucket"
  }

  convert "lifecycle_rule.enabled" {
    to = { status = tobool(value) ? "Enabled" : "Disabled" }
  }

  convert "lifecycle_rule.abort_incomplete_multipart_upload_days" {
    to = { abort_incomplete_multipart_upload = coalesce(value, 0) == 0 ? null : { days_after_initiation = value } }
  }

  convert "lifecycle_rule.{expiration,transition}.date" {
    to = { date = value == null ? null : "${value}T00:00:00Z" }
  }

  rename "lifecycle_rule.noncurrent_version_{expiration,transition}.days" { to = "noncurrent_days" }

  default "lifecycle_rule.filter" {
    value = length(coalesce(self.tags, {})) == 0 ? { prefix = self.prefix } : { and = { prefix = self.prefix, tags = self.tags } }
  }

  convert "lifecycle_rule.{prefix,tags}" { to = {} }
  rename "lifecycle_rule" { to = "rule" }
}

split "resource.aws_s3_bucket.logging" {
  into      = "aws_s3_bucket_logging"
  with      = { bucket = source.id }
  import_id = source.id

  unwrap "logging" {}
  default "target_prefix" { value = "" }
}

split "resource.aws_s3_bucket.object_lock_configuration.rule" {
  into      = "aws_s3_bucket_object_lock_configuration"
  with      = { bucket = source.id }
  import_id = source.id
}

split "resource.aws_s3_bucket.policy" {
  into      = "aws_s3_bucket_policy"
  with      = { bucket = source.id }
  import_id = source.id
}

split "resource.aws_s3_bucket.request_payer" {
  into      = "aws_s3_bucket_request_payment_configuration"
  with      = { bucket = source.id }
  import_id = source.id

  rename "request_payer" { to = "payer" }
}

split "resource.aws_s3_bucket.server_side_encryption_configuration" {
  into      = "aws_s3_bucket_server_side_encryption_configuration"
  with      = { bucket = source.id }
  import_id = source.id

  unwrap "server_side_encryption_configuration" {}
}

# Versioning that is off is "Disabled" or "Suspended" by the bucket's past, and needs no resource.
split "resource.aws_s3_bucket.versioning" {
  into      = "aws_s3_bucket_versioning"
  when      = tobool(value.enabled) == true
  with      = { bucket = source.id }
  import_id = source.id

  convert "versioning.enabled" {
    to = { status = tobool(value) ? "Enabled" : "Suspended" }
  }

  convert "versioning.mfa_delete" {
    to = { mfa_delete = tobool(value) == true ? "Enabled" : null }
  }

  rename "versioning" { to = "versioning_configuration" }
}

# S3 refuses replication until versioning is on.
split "resource.aws_s3_bucket.replication_configuration" {
  into      = "aws_s3_bucket_replication_configuration"
  after     = ["aws_s3_bucket_versioning"]
  with      = { bucket = source.id }
  import_id = source.id

  default "replication_configuration.rules.delete_marker_replication_status" {
    value = "Disabled"
    when  = self.filter != null
  }

  convert "replication_configuration.rules.delete_marker_replication_status" {
    to = { delete_marker_replication = value == null ? null : { status = value } }
  }

  convert "replication_configuration.rules.filter.tags" {
    to = { and = length(coalesce(value, {})) == 0 ? null : { prefix = self.prefix, tags = value } }
  }

  delete "replication_configuration.rules.filter.prefix" { when = self.and != null }
  rename "replication_configuration.rules.destination.account_id" { to = "account" }

  convert "replication_configuration.rules.destination.replica_kms_key_id" {
    to = { encryption_configuration = value == null ? null : { replica_kms_key_id = value } }
  }

  default "replication_configuration.rules.destination.{metrics,replication_time}.status" { value = "Enabled" }
  default "replication_configuration.rules.destination.{metrics,replication_time}.minutes" { value = 15 }
  rename "replication_configuration.rules.destination.metrics.minutes" { to = "event_threshold.minutes" }
  rename "replication_configuration.rules.destination.replication_time.minutes" { to = "time.minutes" }

  convert "replication_configuration.rules.source_selection_criteria.sse_kms_encrypted_objects.enabled" {
    to = { status = tobool(value) ? "Enabled" : "Disabled" }
  }

  rename "replication_configuration.rules" { to = "rule" }
  unwrap "replication_configuration" {}
}

split "resource.aws_s3_bucket.website" {
  into       = "aws_s3_bucket_website_configuration"
  with       = { bucket = source.id }
  import_id  = source.id
  attributes = ["website_domain", "website_endpoint"]

  unwrap "website" {}

  convert "index_document" {
    to = { index_document = value == null ? null : { suffix = value } }
  }

  convert "error_document" {
    to = { error_document = value == null ? null : { key = value } }
  }

  convert "redirect_all_requests_to" {
    to = {
      redirect_all_requests_to = value == null ? null : {
        host_name = trimprefix(trimprefix(value, "https://"), "http://")
        protocol  = substr(value, 0, 8) == "https://" ? "https" : substr(value, 0, 7) == "http://" ? "http" : null
      }
    }
  }
}

# For a person

manual "resource.aws_{lb,alb}_target_group.stickiness" {
  when = self.protocol == "TCP" && value.type == "lb_cookie"
  step = "give a TCP target group the stickiness type \"source_ip\""
}

note "resource.aws_s3_bucket.grant" {
  text = "A bucket's `grant` blocks belong in an `aws_s3_bucket_acl`, which also needs the ID of the bucket's owner."
}

note "provider.profile" {
  text = "Where the provider block names a `profile`, aws 4 no longer falls back on credentials in the environment."
}

note "resource.aws_default_subnet.map_public_ip_on_launch" {
  when = value == null
  text = "without `map_public_ip_on_launch`, instances in this subnet now get public addresses; set it if it is off"
}

note "resource.aws_default_{subnet,vpc}" {
  text = "aws 4 creates a default VPC or subnet that is missing, where aws 3 failed."
}

note "data.aws_{cognito_user_pools,db_event_categories,ebs_volumes,ec2_coip_pools,ec2_local_gateway_route_tables,ec2_local_gateway_virtual_interface_groups,ec2_local_gateways,ec2_transit_gateway_route_tables,efs_access_points,emr_release_labels,inspector_rules_packages,ip_ranges,network_acls,route_tables,security_groups,ssoadmin_instances,vpcs,vpc_peering_connections}" {
  text = "A data source that lists things now gives an empty list where it found nothing and failed."
}
