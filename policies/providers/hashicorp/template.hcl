archived = "Use the templatefile() function, or hashicorp/cloudinit for template_cloudinit_config."
