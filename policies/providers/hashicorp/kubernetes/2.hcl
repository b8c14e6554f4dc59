# The schemas tell that `limits` and `requests` become maps.

# A kubeconfig file is read only if it is named

delete "provider.config_path" { when = tobool(self.load_config_file) == false }

default "provider.config_path" {
  value = "~/.kube/config"
  when  = tobool(self.load_config_file) != false && self.host == null
}

note "provider.load_config_file" {
  when = tobool(value) != false
  text = "kubernetes 2 reads KUBE_CONFIG_PATH in the place of KUBECONFIG, and no kubeconfig file that is not named"
}

convert "provider.load_config_file" { to = {} }

# Attributes that moved

read "{resource,data}.kubernetes_{ingress,service}.load_balancer_ingress" { as = self.status[0].load_balancer[0].ingress }

# Changed defaults

default "resource.kubernetes_{daemonset,deployment,job,replication_controller,stateful_set}.spec.template.spec.automount_service_account_token" { value = false }
default "resource.kubernetes_cron_job.spec.job_template.spec.template.spec.automount_service_account_token" { value = false }
default "resource.kubernetes_pod.spec.automount_service_account_token" { value = false }
default "resource.kubernetes_{default_service_account,service_account}.automount_service_account_token" { value = false }
default "resource.kubernetes_{daemonset,stateful_set}.wait_for_rollout" { value = false }
default "resource.kubernetes_job.wait_for_completion" { value = false }

default "resource.kubernetes_service.wait_for_load_balancer" {
  value = false
  when  = self.spec.type == "LoadBalancer"
}

# For a person

manual "resource.kubernetes_replication_controller.spec.template.container" {
  step = "move the pod's settings into a `spec` block inside `template`"
}

note "data.kubernetes_pod" {
  text = "If the first plan cannot read a kubernetes_pod data source from the state, take that out of the state."
}
