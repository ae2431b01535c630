# Each runner has cgbench installed, sudo without a password, and an accepted result in
# /var/lib/cgbench/baseline. ../ci.md tells how to make and replace it. The actions run on Node 24,
# which needs version 2.327.1 or later of the runner.
name: kernel gate
on:
  workflow_dispatch:
  schedule:
    - cron: "0 3 * * *"
jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        runner: [metal-1, metal-2, metal-3]
    runs-on: [self-hosted, "${{ matrix.runner }}"]
    steps:
      - run: rm -rf verify new
      - run: test -f /var/lib/cgbench/baseline/results.jsonl
      - run: sudo cgbench doctor --require cpuset,share,quota,burst
      - run: sudo cgbench verify --wait --timeout 5min --out verify
      - run: sudo cgbench sweep --decide 10min --against /var/lib/cgbench/baseline --wait --timeout 5min --out new
      - if: always()
        run: cgbench compare /var/lib/cgbench/baseline new --fail-on inconclusive --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: |
            verify
            new
  gather:
    needs: measure
    if: always()
    runs-on: [self-hosted]
    steps:
      - run: rm -rf fleet
      - uses: actions/download-artifact@v8
        with:
          path: fleet
      # A lone artifact is unpacked into fleet itself, without a folder of its name.
      - run: find fleet -maxdepth 2 -name new -print0 | sort -z | xargs -0 cgbench report --format markdown >> "$GITHUB_STEP_SUMMARY"
