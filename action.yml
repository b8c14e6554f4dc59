name: tfguard
description: Check Terraform's provider pins and a team's policy, with annotations, a job summary and SARIF.

inputs:
  paths:
    description: Folders to check, one on each line.
    default: .
  policy:
    description: The organisation's policy file. The repository's .tfguard.hcl files apply on top of it.
    default: ""
  fail-on-errors:
    description: With false, the step reports errors and passes.
    default: "true"
  upload-sarif:
    description: With true, findings go to code scanning. The job needs the security-events write permission.
    default: "false"
  release-url:
    description: Where to download tfguard from. The default is the release of the action's own version, in its repository.
    default: ""
  binary:
    description: A tfguard to use, in place of a download.
    default: ""

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: install
      if: inputs.binary == ''
      shell: bash
      run: |
        version=$(sed -n '/^version = /{s/.*"\(.*\)"/\1/p;q;}' "$GITHUB_ACTION_PATH/Cargo.toml")
        own_release=$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-$GITHUB_REPOSITORY}/releases/download/v$version
        PATH=$RUNNER_TEMP/tfguard/bin:$PATH sh "$GITHUB_ACTION_PATH/install.sh" \
          --url "${INPUT_RELEASE_URL:-$own_release}" --prefix "$RUNNER_TEMP/tfguard"
        echo "$RUNNER_TEMP/tfguard/bin" >>"$GITHUB_PATH"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_RELEASE_URL: ${{ inputs.release-url }}
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_FAIL_ON_ERRORS: ${{ inputs.fail-on-errors }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: tfguard
