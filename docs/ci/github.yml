# Each runner has cgbench installed, and sudo without a password. Put your own benchmark in place
# of ./benchmark. Start the workflow by hand with `accept` to make or replace the baselines. The
# actions run on Node 24, which needs version 2.327.1 or later of the runner.
name: kernel gate
on:
  workflow_dispatch:
    inputs:
      accept:
        description: Accept the running kernel as the baseline
        type: boolean
  schedule:
    - cron: "0 3 * * *"
jobs:
  accept:
    if: inputs.accept
    strategy:
      matrix:
        runner: [metal-1, metal-2, metal-3]
    runs-on: [self-hosted, "${{ matrix.runner }}"]
    steps:
      - uses: actions/checkout@v6
      - run: sudo cgbench sweep --cpus 1,2 --baseline 10min --wait --timeout 5min --out accepted -- ./benchmark
      - run: sudo mkdir -p /var/lib/cgbench && sudo rm -rf /var/lib/cgbench/baseline && sudo cp -r accepted /var/lib/cgbench/baseline
  measure:
    if: ${{ !inputs.accept }}
    strategy:
      fail-fast: false
      matrix:
        runner: [metal-1, metal-2, metal-3]
    runs-on: [self-hosted, "${{ matrix.runner }}"]
    steps:
      - uses: actions/checkout@v6 # which also removes the last run's folders
      - run: test -f /var/lib/cgbench/baseline/results.jsonl
      - run: sudo cgbench doctor --require cpuset,share,quota,burst
      - run: sudo cgbench verify --wait --timeout 5min --out verify
      - run: sudo cgbench sweep --cpus 1,2 --decide 10min --against /var/lib/cgbench/baseline --wait --timeout 5min --out new -- ./benchmark
      - if: always()
        run: cgbench compare /var/lib/cgbench/baseline new --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        run: |
          sudo install -D -m 644 new/results.jsonl "/var/lib/cgbench/nights/$(date +%FT%T)/results.jsonl"
          cgbench report --history /var/lib/cgbench/nights/* --output history.html
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: |
            verify
            new
            history.html
  gather:
    needs: measure
    if: always() && !inputs.accept
    runs-on: [self-hosted]
    steps:
      - run: rm -rf fleet
      - uses: actions/download-artifact@v8
        with:
          path: fleet
      # A lone artifact is unpacked into fleet itself, without a folder of its name.
      - run: find fleet -maxdepth 2 -name new -print0 | sort -z | xargs -0 cgbench report --format markdown >> "$GITHUB_STEP_SUMMARY"
