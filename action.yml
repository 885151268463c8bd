name: sudoku-audit
description: Audit the Sudoku files of a repository, and show each bad record on its line.

inputs:
  args:
    description: The arguments of `sudoku-audit check`. Quotes keep words together, and nothing is expanded.
    default: .
  working-directory:
    description: The folder in which the command runs.
    default: .
  annotations:
    description: Whether to annotate the lines that have findings, as true or false.
    default: "true"
  summary:
    description: Whether to add a report to the job's summary, as true or false.
    default: "true"

outputs:
  status:
    description: 0 if the data passes, 1 if it fails, and 2 if the audit could not be finished.
    value: ${{ steps.audit.outputs.status }}

# Values reach the scripts only through `env`, so that no input can become shell code.
runs:
  using: composite
  steps:
    - id: download
      name: Look for a released binary
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/download"

    - id: cache
      name: Look for an earlier build
      if: steps.download.outputs.found != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.download.outputs.folder }}
        key: ${{ steps.download.outputs.key }}

    - id: build
      name: Build
      if: steps.download.outputs.found != 'true'
      shell: bash
      env:
        FOLDER: ${{ steps.download.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/build"

    # This comes before the audit, because a job that fails would not save its cache at the end.
    - name: Keep the build
      if: steps.build.outputs.built == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.download.outputs.folder }}
        key: ${{ steps.download.outputs.key }}

    - id: audit
      name: Audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FOLDER: ${{ steps.download.outputs.folder }}
        ARGS: ${{ inputs.args }}
        ANNOTATIONS: ${{ inputs.annotations }}
        SUMMARY: ${{ inputs.summary }}
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/audit"
