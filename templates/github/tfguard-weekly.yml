# Keeps one pull request with this week's upgrades. Copy it to .github/workflows, and replace OWNER.
name: tfguard weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: tfguard-weekly

env:
  BRANCH: tfguard/weekly
  TF_ROOT: .

jobs:
  upgrade:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5 # the one that you apply with
          terraform_wrapper: false
      - uses: OWNER/tfguard@v0.1.0
        with:
          fail-on-errors: false

      # To have each move proved by a plan, sign in to your cloud here, read-only, and add --plan below.

      - id: upgrade
        name: Upgrade
        shell: bash
        run: |
          untracked() { git ls-files -z --others --exclude-standard | sort -z; }
          untracked >"$RUNNER_TEMP/before"
          status=0
          tfguard upgrade --all --yes --format markdown "./$TF_ROOT" >"$RUNNER_TEMP/text.md" || status=$?
          cat "$RUNNER_TEMP/text.md" >>"$GITHUB_STEP_SUMMARY"
          # After exit code 1 some folders are blocked, and the others have moved.
          [[ $status -le 1 ]] || exit "$status"
          echo "status=$status" >>"$GITHUB_OUTPUT"
          # What an earlier step left here, such as credentials, stays out of the commit.
          git add --update
          untracked | comm -z -13 "$RUNNER_TEMP/before" - | xargs -0 -r git --literal-pathspecs add --

      - id: publish
        name: Open or update the pull request
        shell: bash
        env:
          # With the default token, the pull request's checks wait for somebody's approval.
          GH_TOKEN: ${{ secrets.TFGUARD_TOKEN || github.token }}
          BASE: ${{ github.ref_name }}
          STATUS: ${{ steps.upgrade.outputs.status }}
        run: |
          author=tfguard@users.noreply.github.com
          title="Upgrade Terraform providers and modules"
          gh auth setup-git
          number=$(gh pr list --head="$BRANCH" --state=open --json=number,isCrossRepository \
            --jq='map(select(.isCrossRepository | not))[0].number // empty')
          old=$(git ls-remote origin "refs/heads/$BRANCH" | cut -f1)
          [[ -z $old ]] || git fetch --quiet --depth=1 origin "$old"

          if [[ -n $number && $(git log -1 --format=%ae "$old") != "$author" ]]; then
            echo "::notice::Somebody has added to pull request $number, so it stays as it is."
          elif git diff --cached --quiet; then
            # A run that was blocked may only have failed to find the same moves.
            [[ -z $number || $STATUS != 0 ]] || gh pr close "$number" --delete-branch
          else
            git -c user.name=tfguard -c user.email="$author" commit --quiet --message="$title"
            if [[ -z $old ]] || ! git diff --quiet "$old" HEAD; then
              git push --quiet --force-with-lease="refs/heads/$BRANCH:$old" origin "HEAD:refs/heads/$BRANCH"
            fi
            if [[ -n $number ]]; then
              gh pr edit "$number" --body-file="$RUNNER_TEMP/text.md"
            else
              gh pr create --base="$BASE" --head="$BRANCH" --title="$title" --body-file="$RUNNER_TEMP/text.md"
            fi
          fi
          exit "$STATUS"
