# Judges what Renovate or Dependabot has moved. Copy it to .github/workflows, and replace OWNER.
name: tfguard review

# Never pull_request_target: review runs Terraform on the branch's code.
on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  TF_ROOT: .

jobs:
  review:
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      contains(fromJSON('["renovate[bot]", "dependabot[bot]"]'), github.event.pull_request.user.login)
    runs-on: ubuntu-latest
    steps:
      # It checks out the branch merged into its base, so the first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5 # the one that you apply with
          terraform_wrapper: false
      - uses: OWNER/tfguard@v0.1.0
        with:
          fail-on-errors: false

      # To have each move proved by a plan, sign in to your cloud here, read-only, and add --plan below.

      - id: review
        name: Review
        shell: bash
        run: |
          status=0
          tfguard review --base 'HEAD^1' --format markdown "./$TF_ROOT" >"$RUNNER_TEMP/text.md" || status=$?
          cat "$RUNNER_TEMP/text.md" >>"$GITHUB_STEP_SUMMARY"
          [[ $status -le 1 ]] || exit "$status"
          echo "status=$status" >>"$GITHUB_OUTPUT"

      - id: comment
        name: Tell the pull request
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          STATUS: ${{ steps.review.outputs.status }}
        run: |
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file="$RUNNER_TEMP/text.md"
          exit "$STATUS"
