name: cgbench race
description: Builds the merge base and the head of a pull request, races them, and fails on a regression.
inputs:
  build:
    description: Shell lines that build one checkout
    default: ""
  benchmarks:
    description: "A shell line for each benchmark, with an optional `NAME: ` before it"
    required: true
  margin:
    description: The slowdown that counts as a regression
    default: 5%
  decide:
    description: The most time for each benchmark
    default: 1min
  fail-on-undecided:
    description: Whether an undecided benchmark fails the job
    default: "false"
  archive:
    description: The path or https URL of cgbench's portable archive. Without it, cgbench is built from the action's own checkout
    default: ""
  base:
    description: The commit that the change is to be merged into
    default: ${{ github.event.pull_request.base.sha }}
  head:
    description: The change
    default: ${{ github.event.pull_request.head.sha || github.sha }}
  token:
    description: For the comment; empty for none
    default: ${{ github.token }}
  comment-key:
    description: Tells apart the comments of a matrix's jobs
    default: ${{ github.job }}
runs:
  using: composite
  # Inputs reach the scripts only as variables, and the token only the last step, which runs none of the project's code.
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/gate"'
      env:
        RACE_BUILD: ${{ inputs.build }}
        RACE_BENCHMARKS: ${{ inputs.benchmarks }}
        RACE_MARGIN: ${{ inputs.margin }}
        RACE_DECIDE: ${{ inputs.decide }}
        RACE_FAIL_ON_UNDECIDED: ${{ inputs.fail-on-undecided }}
        RACE_ARCHIVE: ${{ inputs.archive }}
        RACE_BASE: ${{ inputs.base }}
        RACE_HEAD: ${{ inputs.head }}
    - if: ${{ !cancelled() && inputs.token != '' && github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository }}
      shell: bash
      run: '[[ ! -s $RUNNER_TEMP/cgbench-summary.md ]] || "$GITHUB_ACTION_PATH/../../../scripts/race-comment" "$NUMBER" "$KEY" <"$RUNNER_TEMP/cgbench-summary.md"'
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        KEY: ${{ github.workflow }}/${{ inputs.comment-key }}
