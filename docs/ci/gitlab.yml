# Each runner has the shell executor, cgbench installed, sudo without a password, and an accepted
# result in /var/lib/cgbench/baseline. ../ci.md tells how to make and replace it.
stages: [measure, gather]

measure:
  stage: measure
  parallel:
    matrix:
      - RUNNER: [metal-1, metal-2, metal-3]
  tags: ["$RUNNER"]
  script:
    - test -f /var/lib/cgbench/baseline/results.jsonl
    - sudo cgbench doctor --require cpuset,share,quota,burst
    - sudo cgbench verify --wait --timeout 5min --out "verify/$RUNNER"
    - sudo cgbench sweep --decide 10min --against /var/lib/cgbench/baseline --wait --timeout 5min --out "fleet/$RUNNER"
  after_script:
    - cgbench compare /var/lib/cgbench/baseline "fleet/$RUNNER" --fail-on inconclusive --format junit --output compare.xml
  artifacts:
    when: always
    paths: [verify, fleet]
    reports:
      junit: compare.xml

gather:
  stage: gather
  when: always
  tags: [metal-1]
  script:
    - cgbench report fleet/* --format html --output fleet.html
  artifacts:
    paths: [fleet.html]
