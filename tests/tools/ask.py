"""Prints what Compose or Kubernetes makes of the seeded inputs: ask.py compose|quantities COMMAND..."""
import json
import subprocess
import sys

from inputs import compose_files, quantities


def compose(text):
    done = subprocess.run([*sys.argv[2:], *"-p a -f - config --format json".split()], input=text, capture_output=True, text=True)
    if done.returncode:
        return None
    service = json.loads(done.stdout)["services"]["a"]
    cpus = float(service.get("cpus") or service.get("deploy", {}).get("resources", {}).get("limits", {}).get("cpus", 0))
    return {"quota_us": service.get("cpu_quota") or round(cpus * 100000), "shares": service.get("cpu_shares", 1024), "cpuset": service.get("cpuset", "0-1")}


def kubelet(answer):
    """cgbench takes up to 8,192 CPUs."""
    if answer == "bad" or not 0 <= int(answer) <= 8192000:
        return None
    return {"quota_us": int(answer) and max(int(answer) * 100, 1000), "shares": min(max(int(answer) * 1024 // 1000, 2), 262144)}


if sys.argv[1] == "compose":
    samples = [({"docker": text}, compose(text)) for text in compose_files(1, 120)]
else:
    texts = list(quantities(1, 200))
    answers = subprocess.check_output(sys.argv[2:], input="\n".join(texts), text=True).split()
    samples = [({"kubernetes": {"limits": {"cpu": text}}}, kubelet(answer)) for text, answer in zip(texts, answers, strict=True)]
for tenant, right in samples:
    print(json.dumps({"tenant": tenant, "right": right}))
