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
  binary:
    description: A tfguard to use. Without it, the action builds its own source with the runner's cargo.
    default: ""

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(find Cargo.* src policies -type f | sort | xargs shasum | shasum)
        echo "hash=${sum%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/tfguard
        key: tfguard-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/install.sh" --prefix "$RUNNER_TEMP/tfguard"
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        INPUT_BINARY: ${{ inputs.binary || format('{0}/tfguard/bin/tfguard', runner.temp) }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_FAIL_ON_ERRORS: ${{ inputs.fail-on-errors }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: tfguard
