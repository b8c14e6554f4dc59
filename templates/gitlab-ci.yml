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

# Extend this once, and add a weekly schedule. It keeps one merge request with this week's upgrades.
# TFGUARD_PUSH_TOKEN is a masked, protected variable with a token that may write to the repository.
.tfguard-weekly:
  extends: .tfguard
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: tfguard-weekly
  script:
    - |
      token=${TFGUARD_PUSH_TOKEN:?}
      unset TFGUARD_PUSH_TOKEN
      scratch=$(mktemp -d)
      : >tfguard.md
      untracked() { git ls-files -z --others --exclude-standard | sort -z; }
      untracked >"$scratch/before"
      status=0
      tfguard upgrade --all --yes --format markdown ${TFGUARD_PLAN:+--plan} "./${TF_ROOT:-.}" >tfguard.md || status=$?
      # After exit code 1 some folders are blocked, and the others have moved.
      test "$status" -le 1 || exit "$status"
      # What an earlier step left here, such as credentials, stays out of the commit.
      git add --update
      untracked | comm -z -13 "$scratch/before" - | xargs -0 -r git --literal-pathspecs add --
    - |
      author=tfguard@noreply.$CI_SERVER_HOST
      title="Upgrade Terraform providers and modules"
      ref=refs/heads/${TFGUARD_BRANCH:-tfguard/weekly}
      url=$CI_PROJECT_URL.git
      with_token() {
        helper='!f() { echo username=tfguard; echo "password=$TOKEN"; }; f'
        TOKEN=$token git -c credential.helper= -c credential.helper="$helper" "$@"
      }
      with_token ls-remote "$url" "$ref" >"$scratch/refs"
      old=$(cut -f1 "$scratch/refs")
      test -z "$old" || with_token fetch --quiet --depth=1 "$url" "$ref"

      if test -n "$old" && test "$(git log -1 --format=%ae "$old")" != "$author"; then
        echo "Somebody has added to the branch, so it stays as it is."
      elif git diff --cached --quiet; then
        # This closes the merge request. A run that was blocked may only have failed to find the same moves.
        test -z "$old" || test "$status" != 0 || with_token push --quiet --force-with-lease="$ref:$old" "$url" ":$ref"
      else
        git -c user.name=tfguard -c user.email="$author" commit --quiet --message="$title"
        # A push option is one line of under 64 KB, in which GitLab takes \n for a line's end.
        # And it would run a line that starts with a slash as a quick action.
        text=$(sed -e 's/\\n/\\\&#110;/g' -e 's,^\( *\)/,\1\\/,' tfguard.md | LC_ALL=C awk '
          (size += length($0) + 2) > 60000 { printf "%s", "\\nThe rest is in tfguard.md, an artifact of the job."; exit }
          { printf "%s\\n", $0 }')
        if test -z "$old" || ! git diff --quiet "$old" HEAD; then
          with_token push --quiet --force-with-lease="$ref:$old" -o merge_request.create \
            -o merge_request.remove_source_branch -o "merge_request.target=$CI_COMMIT_BRANCH" \
            -o "merge_request.title=$title" -o "merge_request.description=$text" "$url" "HEAD:$ref"
        fi
      fi
      exit "$status"
  artifacts:
    when: always
    paths: [tfguard.md]

# Extend this once. It judges what Renovate or Dependabot has moved, and runs Terraform on that branch.
.tfguard-review:
  extends: .tfguard
  rules:
    - if: >-
        $CI_PIPELINE_SOURCE == "merge_request_event" &&
        $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID &&
        $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME =~ /^(renovate|dependabot)[\/-]/
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      status=0
      tfguard review --base "$base" --format markdown ${TFGUARD_PLAN:+--plan} "./${TF_ROOT:-.}" >tfguard.md || status=$?
      cat tfguard.md
      exit "$status"
  artifacts:
    when: always
    expose_as: tfguard review
    paths: [tfguard.md]
