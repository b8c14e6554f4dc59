major "2" {
  guide = "https://registry.terraform.io/providers/hashicorp/kubernetes/latest/docs/guides/v2-upgrade-guide"
}

major "3" {
  guide = "https://registry.terraform.io/providers/hashicorp/kubernetes/latest/docs/guides/v3-upgrade-guide"
}

replacement "provider.load_config_file" {
  advice = "delete it, and set `config_path` if a kubeconfig file should be read"
}

replacement "resource.kubernetes_ingress.load_balancer_ingress" {
  advice = "read `status[0].load_balancer[0].ingress` instead"
}

replacement "resource.kubernetes_service.load_balancer_ingress" {
  advice = "read `status[0].load_balancer[0].ingress` instead"
}

replacement "data.kubernetes_service.load_balancer_ingress" {
  advice = "read `status[0].load_balancer[0].ingress` instead"
}
