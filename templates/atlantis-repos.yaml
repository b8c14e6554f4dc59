# Atlantis's server-side repos.yaml. tfguard must be on the server's PATH.
repos:
  - id: /.*/
    workflow: tfguard

workflows:
  tfguard:
    plan:
      steps:
        - init
        # The guard: an init that has nothing left to do, and stops on an error of the policy.
        # The mode is enforce, as a pin that is written on the server would never be committed.
        - run: |
            tool=${ATLANTIS_TERRAFORM_DISTRIBUTION:-terraform}
            binary=$(command -v "$tool$ATLANTIS_TERRAFORM_VERSION" || echo "$tool")
            TFGUARD_MODE=enforce TFGUARD_TERRAFORM=$binary tfguard init -backend=false -input=false -no-color >/dev/null
        # Atlantis's own step, which adds the workspace, its tfvars file and the comment's arguments.
        - plan
    apply:
      steps:
        - apply
