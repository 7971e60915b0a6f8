name: stateshim upgrade
description: >-
  On a pull request, report which Pulumi stacks can take a provider upgrade safely.
  After the merge, migrate their state.
branding:
  icon: shield
  color: purple

inputs:
  work-dir:
    description: The Pulumi project's folder.
    default: .
  stacks:
    description: Stack names, one on each line, or `*` for every stack of the project.
    default: '*'
  rules:
    description: Rule files, one on each line, relative to work-dir.
    required: false
  moves:
    description: A move file, relative to work-dir.
    required: false
  allow:
    description: Names or URNs of resources to leave to `pulumi up`, one on each line.
    required: false
  jobs:
    description: How many stacks to work on at a time; by default 4, and 1 for .NET and Java.
    required: false
  protect:
    description: With `true`, any delete or replacement blocks, also in a stack with no upgrade.
    default: 'false'
  dry-run:
    description: >-
      `true`, `false` or `auto`. With `auto`, a pull request or a merge queue is a dry run; a push, a manual run or
      a schedule on the default branch upgrades; and any other run fails.
    default: auto

outputs:
  report:
    description: The path of the report, which fits a pull request comment.
    value: ${{ steps.upgrade.outputs.report }}
  backups:
    description: The folder with a backup of each stack that was written.
    value: ${{ steps.upgrade.outputs.backups }}
  artifact:
    description: A name for those backups that no other job has, as an artifact needs.
    value: ${{ steps.upgrade.outputs.artifact }}

runs:
  using: composite
  steps:
    - id: upgrade
      shell: bash
      working-directory: ${{ inputs.work-dir }}
      env:
        INPUT_STACKS: ${{ inputs.stacks }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_MOVES: ${{ inputs.moves }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_PROTECT: ${{ inputs.protect }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
