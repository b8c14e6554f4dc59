mock_data "aws_availability_zones" {
  defaults = {
    id       = "us-east-1"
    names    = ["us-east-1a", "us-east-1b", "us-east-1c", "us-east-1d"]
    zone_ids = ["use1-az1", "use1-az2", "use1-az4", "use1-az6"]
  }
}

mock_data "aws_caller_identity" {
  defaults = {
    id         = "123456789012"
    account_id = "123456789012"
    arn        = "arn:aws:iam::123456789012:user/sample"
    user_id    = "sample"
  }
}

mock_data "aws_partition" {
  defaults = {
    id                 = "aws"
    partition          = "aws"
    dns_suffix         = "amazonaws.com"
    reverse_dns_prefix = "com.amazonaws"
  }
}

# OpenTofu refuses a name that the release lacks, so each answer has only those of every major.
mock_data "aws_region" {
  defaults = {
    id   = "us-east-1"
    name = "us-east-1"
  }
}

# The rest are asked only where unknown values would not do.
mock_data "aws_iam_policy_document" {
  defaults = {
    json          = "{\"Version\":\"2012-10-17\",\"Statement\":[]}"
    minified_json = "{\"Version\":\"2012-10-17\",\"Statement\":[]}"
  }
}

mock_data "aws_iam_policy" {
  defaults = { arn = "arn:aws:iam::123456789012:policy/sample" }
}

mock_data "aws_iam_role" {
  defaults = { arn = "arn:aws:iam::123456789012:role/sample" }
}

mock_data "aws_iam_session_context" {
  defaults = { issuer_arn = "arn:aws:iam::123456789012:role/sample" }
}

mock_data "aws_kms_key" {
  defaults = { arn = "arn:aws:kms:us-east-1:123456789012:key/sample" }
}

mock_data "aws_subnets" {
  defaults = { ids = ["subnet-00000001", "subnet-00000002"] }
}

mock_data "aws_vpc" {
  defaults = { cidr_block = "10.0.0.0/16" }
}
