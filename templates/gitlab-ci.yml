# Set TFGUARD_IMAGE to the image that you built from tfguard's Dockerfile.
.tfguard:
  image:
    name: $TFGUARD_IMAGE
    entrypoint: [""]
  variables:
    TF_ROOT: .

tfguard-check:
  extends: .tfguard
  stage: test
  script:
    - tfguard check --format gitlab > gl-code-quality-report.json || test $? = 1
    - tfguard check
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

# Extend this once for each root, and set TF_ROOT.
.tfguard-plan:
  extends: .tfguard
  script:
    - tfguard -chdir="$TF_ROOT" init -input=false
    - tfguard -chdir="$TF_ROOT" plan -input=false -out=tfplan
