# For GitLab. The runner is a virtual machine or a privileged container, with git and Python 3.10.
# Set the variable CGBENCH_ARCHIVE to the URL of cgbench's portable archive.
race:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - mkdir .cgbench && curl --fail --silent --show-error --location "$CGBENCH_ARCHIVE" | tar -xz -C .cgbench --strip-components=1
    - >
      .cgbench/libexec/cgbench/race-change --cgbench .cgbench/bin/cgbench --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      --build make --benchmarks 'pack: ./pack --stdout data.tar' >race.md
  after_script:
    - cat race.md
  allow_failure:
    exit_codes: 3 # undecided
  artifacts:
    when: always
    expose_as: benchmarks
    paths: [race.md]
