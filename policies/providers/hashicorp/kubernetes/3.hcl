# Version 3 renames no argument and changes no default.

manual "resource.kubernetes_pod_security_policy" {
  step = "Kubernetes 1.25 removed this API: label the namespaces for Pod Security Admission, and take the resource out of the code and the state"
}

manual "resource.kubernetes_pod_security_policy_v1beta1" {
  step = "Kubernetes 1.25 removed this API: label the namespaces for Pod Security Admission, and take the resource out of the code and the state"
}

note "provider" {
  text = "kubernetes 3 warns about types without a version suffix, such as kubernetes_service. They still work."
}
