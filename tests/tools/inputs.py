"""Seeded inputs for the real tools, good and bad. The same seed gives the same ones."""
import random


def docker_lines(seed, count):
    """Each has NAME and IMAGE in it, for a host of two CPUs."""
    rng = random.Random(seed)
    noise = ["--rm", "-i", "-t", "--read-only", "--sig-proxy=false", "-e CPUS=4", "-eA=b", "--label 'a=--cpus 2'", "-w /", "--no-healthcheck", "-P", "-h c"]
    for _ in range(count):
        values = {"--cpus": rng.choice([f"{rng.uniform(0.2, 2):.{rng.randint(1, 6)}f}", ".5", "1/4", "5e-1", "0", "500m", "0,5", "0.001"]),
                  "--cpu-shares": rng.choice([rng.randint(2, 9000), rng.randint(2, 262144), 0, "0x200", "01000", "1k"]),
                  "--cpu-period": rng.choice([rng.randint(5000, 200000), 100000, 50000, 999, 1000001]),
                  "--cpu-quota": rng.choice([rng.randint(50000, 300000), 75000, -1, 0, 999]), "--cpuset-cpus": rng.choice(["0", "1", "0,1", "0-1", "1-0"])}
        options = rng.sample(noise, 2)
        for flag in rng.choice([["--cpus"], ["--cpus"], ["--cpu-quota"], ["--cpu-period", "--cpu-quota"], [], ["--cpus", "--cpu-quota"]]) + rng.sample(
                ["--cpu-shares", "--cpuset-cpus"], rng.randint(0, 2)):
            forms = [f"{flag} {{}}", f"{flag}={{}}", f'{flag} "{{}}"'] + ["-c {}", "-c{}", "-ic {}", "-c={}"] * (flag == "--cpu-shares")
            options.append(rng.choice(forms).format(values[flag]))
        rng.shuffle(options)
        start = rng.choice(["docker run", "docker container run", "docker --log-level warn run", "env A=1 docker -l warn run"])
        yield rng.choice([" ", " \\\n  "]).join([start, "-d --network none --name NAME", *options, "IMAGE", rng.choice(["", "-c 4", "--cpus 1"])])


def units(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        values = {"CPUQuota": [f"{rng.uniform(3, 190):.{rng.randint(0, 2)}f}%", f"{rng.randint(3, 150)}%", f"{rng.randint(30, 999)}\u2030", ""],
                  "CPUQuotaPeriodSec": [f"{rng.randint(1, 300)}ms", "10msec", "0.05", "2s", "500us", "1ms 500us", "20 ms", ""],
                  "CPUWeight": [rng.randint(1, 200), rng.randint(1, 10000), ""], "CPUAffinity": ["0", "1", "0 1", "0,1", ""], "Nice": [5], "UMask": ["0022"]}
        lines = []
        for key in rng.choices(list(values), weights=[4, 2, 2, 2, 1, 1], k=rng.randint(1, 6)):
            form = rng.choice(["{}={}"] * 4 + ["  {} = {}  ", "#{}={}", "; {}={}", "{}=\\\n# inside\n  {}\n"])
            lines.append(form.format(key, rng.choice(values[key])))
        if rng.random() < 0.12:
            lines.append(rng.choice(["CPUQuota=50", "CPUQuota=50% # half", "CPUQuota=1.234%", "CPUQuota=0%", "CPUWeight=0", "CPUWeight=10001",
                                     "cpuquota=5%", "CPUQuota 50%", "CPUQuotaPeriodSec=fast", "[Install]\nCPUQuota=5%"]))
        yield "[Service]\nExecStart=/bin/sleep 999\n" + "\n".join(lines) + "\n"


def compose_files(seed, count):
    rng = random.Random(seed)

    def spelled(value):
        return rng.choice(["{}", '"{}"', "'${{UNSET:-{}}}'", "'${{UNSET-{}}}'", "'${{A:-${{B:-{}}}}}'"]).format(value)
    for _ in range(count):
        cpus = rng.choice([rng.randint(1, 200) / 100, rng.randint(1, 200) / 100, 2, 0, "500m"])
        deploy = "deploy: {resources: {limits: {%s: %s}, reservations: {cpus: '0.01'}}}"
        keys = rng.choice([[f"cpus: {spelled(cpus)}"], [deploy % ("cpus", spelled(cpus))], [deploy % ("cpus", "'1.5'"), f"cpus: {rng.choice([1.5, 1])}"],
                           [f"cpu_quota: {spelled(rng.randint(1000, 90000))}", f"cpu_period: {rng.randint(1000, 90000)}"],
                           [rng.choice(["cpu: 1", "cpu_share: 5", deploy % ("cpu", 1), "mem_limit: 1g"])]])
        keys += rng.sample([f"cpu_shares: {spelled(rng.randint(2, 4096))}", "cpuset: '0'", "environment: {CPUS: 3}"], rng.randint(0, 3))
        body = "".join(f"    {key}\n" for key in keys)
        yield rng.choice(["services:\n  a:\n    image: i\n{}", "x-all: &all\n{}services:\n  a:\n    <<: *all\n    image: i\n",
                          "x-all: &all {{cpu_quota: 0, image: i}}\nservices:\n  a:\n    <<: [*all]\n{}"]).format(body)


def quantities(seed, count):
    rng = random.Random(seed)
    yield from ["1.", ".5", "+1", "1e3", "1E-3", "1Ki", "0", "1e", "1 m", "m5", "1mi", "0x10", "1e1m", "1.5.1", "-1", "1K", "inf", "1e1.5", "0.0001", "100M"]
    for _ in range(count):
        yield f"{rng.uniform(0, 10 ** rng.randint(0, 5)):.{rng.randint(0, 6)}f}{rng.choice(['', '', 'm', 'm', 'u', 'n', 'e-2', 'E-4', 'k'])}"
