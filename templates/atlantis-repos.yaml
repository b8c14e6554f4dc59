# Atlantis's server-side repos.yaml. tfguard must be on the server's PATH.
repos:
  - id: /.*/
    workflow: tfguard

workflows:
  tfguard:
    plan:
      steps:
        # A pin that is written on the server would never be committed.
        - env:
            name: TFGUARD_MODE
            value: enforce
        # Atlantis keeps each version as terraformX.Y.Z.
        - env:
            name: TFGUARD_TERRAFORM
            command: command -v "terraform$ATLANTIS_TERRAFORM_VERSION" || echo terraform
        - run: tfguard init -input=false -no-color
        - run: tfguard workspace select -or-create "$WORKSPACE"
        - run: tfguard plan -input=false -no-color -out "$PLANFILE"
    apply:
      steps:
        - apply
