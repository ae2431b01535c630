name: benchmarks
on: pull_request
permissions: {contents: read, pull-requests: write}
jobs:
  race:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: {fetch-depth: 0, persist-credentials: false, submodules: true}
      - uses: ./cgbench/.github/actions/race # wherever your copy of cgbench is
        with:
          build: make
          benchmarks: |
            pack: ./pack --stdout data.tar
