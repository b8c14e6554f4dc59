# Version 3 renames no argument and changes no default.

manual "resource.kubernetes_pod_security_policy{,_v1beta1}" {
  step = "Kubernetes 1.25 removed this API: label the namespaces for Pod Security Admission, and take the resource out of the code and the state"
}

note "provider" {
  text = "kubernetes 3 warns about types without a version suffix, such as kubernetes_service. They still work."
}

note "resource.kubernetes_manifest" {
  text = "For a kubernetes_manifest the provider block now wins over variables such as KUBE_CONFIG_PATH. Check that it names the same cluster."
}

note "resource.kubernetes_{daemonset,daemon_set_v1}.wait_for_rollout" {
  when = tobool(value) != false
  text = "an apply now really waits for this daemon set; `wait_for_rollout = false` keeps it from that"
}
