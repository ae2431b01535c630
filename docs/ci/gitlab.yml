# Each runner has the shell executor, cgbench installed, and sudo without a password. Put your own
# benchmark in place of ./benchmark. Play the job `accept` to make or replace a runner's baseline.
stages: [measure, gather]

accept:
  stage: measure
  when: manual
  parallel:
    matrix:
      - RUNNER: [metal-1, metal-2, metal-3]
  tags: ["$RUNNER"]
  script:
    - sudo cgbench sweep --cpus 1,2 --baseline 10min --wait --timeout 5min --out accepted -- ./benchmark
    - sudo mkdir -p /var/lib/cgbench && sudo rm -rf /var/lib/cgbench/baseline && sudo cp -r accepted /var/lib/cgbench/baseline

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
    - sudo cgbench sweep --cpus 1,2 --decide 10min --against /var/lib/cgbench/baseline --wait --timeout 5min --out "fleet/$RUNNER" -- ./benchmark
  after_script: # stops at its first failure, and compare fails on a bad night: so that comes last
    - sudo install -D -m 644 "fleet/$RUNNER/results.jsonl" "/var/lib/cgbench/nights/$(date +%FT%T)/results.jsonl"
    - cgbench report --history /var/lib/cgbench/nights/* --output history.html || true
    - cgbench compare /var/lib/cgbench/baseline "fleet/$RUNNER" --format junit --output compare.xml
  artifacts:
    when: always
    paths: [verify, fleet, history.html]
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
