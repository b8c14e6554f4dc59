# Addresses that do not exist or have been superseded, and the address to write instead.

provider "databrickslabs/databricks" {
  to = "databricks/databricks"
}

provider "hashicorp/alicloud" {
  to = "aliyun/alicloud"
}

provider "hashicorp/cloudflare" {
  to = "cloudflare/cloudflare"
}

provider "hashicorp/datadog" {
  to = "datadog/datadog"
}

provider "hashicorp/digitalocean" {
  to = "digitalocean/digitalocean"
}

provider "hashicorp/github" {
  to = "integrations/github"
}

provider "hashicorp/gitlab" {
  to = "gitlabhq/gitlab"
}

provider "hashicorp/hcloud" {
  to = "hetznercloud/hcloud"
}

provider "hashicorp/newrelic" {
  to = "newrelic/newrelic"
}

provider "hashicorp/oci" {
  to = "oracle/oci"
}

provider "hashicorp/opentelekomcloud" {
  to = "opentelekomcloud/opentelekomcloud"
}

provider "hashicorp/pagerduty" {
  to = "pagerduty/pagerduty"
}

provider "hashicorp/vsphere" {
  to = "vmware/vsphere"
}

provider "terraform-providers/cloudflare" {
  to = "cloudflare/cloudflare"
}

provider "terraform-providers/hcloud" {
  to = "hetznercloud/hcloud"
}

provider "terraform-providers/openstack" {
  to = "terraform-provider-openstack/openstack"
}

provider "terraform-providers/opentelekomcloud" {
  to = "opentelekomcloud/opentelekomcloud"
}
