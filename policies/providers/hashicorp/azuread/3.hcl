# An `id` is now a path such as /groups/UUID. The guide does not say so.

read "{resource,data}.azuread_{group,service_principal,user}.id" { as = self.object_id }
read "resource.azuread_{administrative_unit,custom_directory_role}.id" { as = self.object_id }
read "data.azuread_directory_object.id" { as = self.object_id }

read "{resource,data}.azuread_named_location.id" { as = basename(self.id) }

read "resource.azuread_{authentication_strength_policy,claims_mapping_policy,conditional_access_policy,directory_role_assignment,service_principal_delegated_permission_grant,user_flow_attribute}.id" {
  as = basename(self.id)
}

# These take such a path, where they took the UUID

convert "resource.azuread_{service_principal_certificate,service_principal_claims_mapping_policy_assignment,service_principal_password,service_principal_token_signing_certificate,synchronization_job,synchronization_job_provision_on_demand,synchronization_secret}.service_principal_id" {
  refers_to = ["azuread_service_principal.object_id"]
  to        = { service_principal_id = target.id }
  otherwise = { service_principal_id = "/servicePrincipals/${value}" }
}

convert "resource.azuread_service_principal_claims_mapping_policy_assignment.claims_mapping_policy_id" {
  to = { claims_mapping_policy_id = "/policies/claimsMappingPolicies/${value}" }
}

convert "resource.azuread_conditional_access_policy.grant_controls.authentication_strength_policy_id" {
  to = { authentication_strength_policy_id = value == null ? null : "/policies/authenticationStrengthPolicies/${value}" }
}

convert "resource.azuread_application_{certificate,federated_identity_credential,password,pre_authorized}.application_object_id" {
  refers_to = ["azuread_application.object_id", "azuread_application.id"]
  to        = { application_id = target.id }
  otherwise = { application_id = value == null ? null : "/applications/${trimprefix(value, "/applications/")}" }
  read      = basename(self.application_id)
  exclusive = true
}

# Renames

rename "{resource,data}.azuread_{application,service_principal}.application_id" {
  to        = "client_id"
  exclusive = true
}

rename "data.azuread_service_principals.service_principals.application_id" {
  to        = "client_id"
  exclusive = true
}

rename "data.azuread_service_principals.application_ids" {
  to        = "client_ids"
  exclusive = true
}

rename "resource.azuread_application_pre_authorized.authorized_app_id" {
  to        = "authorized_client_id"
  exclusive = true
}

rename "resource.azuread_directory_role_assignment.app_scope_object_id" {
  to        = "app_scope_id"
  exclusive = true
}

rename "resource.azuread_directory_role_assignment.directory_scope_object_id" {
  to        = "directory_scope_id"
  exclusive = true
}

# For a person

note "resource.azuread_{administrative_unit_member,administrative_unit_role_member,app_role_assignment,directory_role_member,service_principal_claims_mapping_policy_assignment,synchronization_job,synchronization_secret}.id" {
  text = "this `id` has another form in azuread 3; check what takes it"
}
