variable "name" {
  type = "string"
}

resource "random_pet" "this" {}

resource "null_resource" "this" {}

module "network" {
  source = "acme/network/aws"
}
