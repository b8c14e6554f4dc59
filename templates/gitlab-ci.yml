# Set TFGUARD_IMAGE to tfguard's image. TF_ROOT names the folder to work in; it has no default
# under `variables` here, because that would hide a global value.
.tfguard:
  image:
    name: $TFGUARD_IMAGE
    entrypoint: [""]

tfguard-check:
  extends: .tfguard
  stage: test
  script:
    - tfguard check --format gitlab -- "${TF_ROOT:-.}" > gl-code-quality-report.json || test $? = 1
    - tfguard check -- "${TF_ROOT:-.}"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

# Extend this once for each root module.
.tfguard-plan:
  extends: .tfguard
  script:
    - tfguard -chdir="${TF_ROOT:-.}" init -input=false
    - tfguard -chdir="${TF_ROOT:-.}" plan -input=false -out=tfplan
