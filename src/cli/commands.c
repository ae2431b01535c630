/* Every command. Dispatch, help and completion all read this table. */
#include "cli.h"

#include "cgbench/jobs/import.h"
#include "cgbench/jobs/inspect.h"
#include "cgbench/jobs/observe.h"

#include <stdio.h>

const struct command commands[] = {
    {"sweep", "[-- COMMAND...]",
     "limit, weight or pin? Times each, alone and beside a noisy neighbor",
     "cgbench sweep --cpus 1 --decide 1min -- ./my-job\n"
     "cgbench sweep --cpus 2 --decide 3min --prepare 'make clean' -- make -j8\n"
     "cgbench sweep --cpus 0.5,1 --load 'http http://127.0.0.1:8080/ --rate 100' -- ./server\n"
     "cgbench sweep --deployed docs/examples/api.yaml --try limit=none -- ./my-job",
     NULL, order_from_flags, SWEEP, 0},
    {"race", "OLD NEW...", "is the new command slower? Both meet the same host, in turns",
     "cgbench race './old data' './new data'\n"
     "cgbench race --margin 2% --names old,new -L file a.tar,b.tar './old {file}' './new {file}'\n"
     "cgbench race --bisect ../good/job ./job",
     NULL, race_order, RACE, SIZE_MAX},
    {"run", "FILE", "any experiment, from a YAML file",
     "cgbench sweep --emit-experiment > mine.yaml\n"
     "cgbench run mine.yaml --dry-run\n"
     "cgbench run burstable.yaml --set burst=0,20ms --sample 10ms",
     NULL, order_from_file, RUN, 1},
    {"reproduce", "[NAME]", "a published study, its figures beside this host's; no name lists them",
     "cgbench reproduce\n"
     "cgbench reproduce zorro-2015 --quick\n"
     "cgbench reproduce kernel-hacks --set command='make -j2' --set prepare='make clean'",
     study_list, study_order, REPRODUCE, 1},
    {"size", "[FILE | -- COMMAND...]", "the smallest budget that meets a target, under each mode",
     "cgbench size --target 'p99_ms<50' --as kubernetes --load 'http http://127.0.0.1:8080/' -- "
     "./server\n"
     "cgbench size --target 'real_s<30' --mode quota --prepare 'make clean' -- make -j8\n"
     "cgbench size burstable.yaml --vary burst --target 'cpus_used[web]>0.4'",
     NULL, size_order, SIZE, 1},
    {"observe", "[TARGET...]", "why live services are slow, and which limit would be enough",
     "cgbench observe api --duration 1min\n"
     "cgbench observe nginx.service --cpus 0.5,1 --burst 0,100%\n"
     "cgbench observe --trace --format commands",
     observe_main, NULL, OBSERVE, SIZE_MAX},
    {"import", "FILE...", "an experiment from Kubernetes, Compose, Docker or systemd files",
     "cgbench import deployment.yaml > mine.yaml\n"
     "cgbench import compose.yaml batch.slice worker.service",
     import_main, NULL, IMPORT, SIZE_MAX},
    {"verify", "", "does this kernel deliver what is set?",
     "cgbench verify\n"
     "cgbench verify --runs 8 --format csv",
     NULL, verify_order, VERIFY, 0},
    {"report", "DIR...", "tables, charts and exports from saved results",
     "cgbench report cgbench-results/latest\n"
     "cgbench report cgbench-results/latest --format svg --output charts.svg\n"
     "cgbench report runner-1 runner-2 runner-3 --format markdown",
     report_main, NULL, REPORT, SIZE_MAX},
    {"compare", "OLD... NEW", "a regression gate",
     "cgbench compare before after\n"
     "cgbench compare --old a1 --old a2 --new b1 --new b2 --margin 3% --format junit",
     compare_main, NULL, COMPARE, SIZE_MAX},
    {"doctor", "", "what this host can measure, what will add noise, and the fix for each",
     "cgbench doctor\n"
     "cgbench doctor --require cpuset,share,quota,burst --format json",
     doctor_main, NULL, DOCTOR, 0},
    {"limits", "[TARGET]", "how many CPUs a process can really use, and who limits it",
     "cgbench limits\n"
     "make -j\"$(cgbench limits --threads)\"\n"
     "cgbench limits 1 --format json",
     limits_main, NULL, LIMITS, 1},
    {"top", "[TARGET]", "live CPU use and throttling of every cgroup",
     "cgbench top\n"
     "cgbench top /system.slice --count 5 --format csv",
     top_main, NULL, TOP, 1},
    {"clean", "", "removes what a killed cgbench left", "cgbench clean", clean_main, NULL, CLEAN,
     0},
    {"workload", "NAME [OPTIONS]", "runs a built-in workload by itself",
     "cgbench workload prime --range 1010001:1020000\n"
     "cgbench workload service --rate 200 --work 1ms --duration 5s\n"
     "cgbench workload duty --help",
     workload_main, NULL, WORKLOAD, SIZE_MAX},
};
const size_t command_count = COUNT(commands);

const struct command *command_find(const char *name)
{
    return LOOKUP(name, commands);
}
