"""Podman and a kubelet without a cluster, in a guest with systemd."""
import hashlib
import json
import os
import pathlib
import subprocess

from hosts import sh, write
from support import cgbench, wait_for

IMAGE = "localhost/busybox:1"
OUR_IMAGE = "/work/build-package/cgbench-image.tar"
SPIN = ["/busybox", "sh", "-c", "while :; do :; done"]
SUDO = 'sudo() { "$@"; }\n'  # before printed commands: the tests are root already
PODMAN_RUN = "--network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024"


def folders(*paths):
    for path in paths:
        os.makedirs(path, exist_ok=True)


def image_archive():
    """Busybox alone. It sleeps unless told otherwise, so it also serves as a pod's sandbox."""
    folders("/run/image")
    sh("tar -cf /run/image/layer.tar -C /usr/bin busybox")
    layer = hashlib.sha256(pathlib.Path("/run/image/layer.tar").read_bytes()).hexdigest()
    write("/run/image/config.json", json.dumps({"architecture": "amd64", "os": "linux", "config": {"Cmd": ["/busybox", "sleep", "9999"]},
                                                "rootfs": {"type": "layers", "diff_ids": [f"sha256:{layer}"]}}))
    write("/run/image/manifest.json", json.dumps([{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["layer.tar"]}]))
    sh("tar -cf /run/image.tar -C /run/image .")
    return "/run/image.tar"


def start_podman():
    folders("/etc/containers/systemd", "/var/lib", "/dev/shm")
    write("/etc/containers/policy.json", json.dumps({"default": [{"type": "insecureAcceptAnything"}]}))
    write("/etc/containers/storage.conf", '[storage]\ndriver="vfs"\ngraphroot="/var/lib/containers/storage"\nrunroot="/run/containers/storage"\n')
    write("/etc/containers/containers.conf", '[engine]\nevents_logger="none"\n')
    sh(f"podman load -q -i {image_archive()}")


def start_kubelet(*pods):
    """Each pod is a name and its containers."""
    folders("/run/pods", "/var/lib", "/var/log", "/dev/shm")
    write("/etc/hosts", "127.0.0.1 localhost\n")
    write("/run/containerd.toml", f"""version = 2
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{IMAGE}"
        disable_apparmor = true
        containerd.snapshotter = "native"
        containerd.runtimes.runc = {{runtime_type = "io.containerd.runc.v2", options = {{SystemdCgroup = true}}}}""")
    write("/run/kubelet.json", json.dumps({
        "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "staticPodPath": "/run/pods", "cgroupDriver": "systemd",
        "failSwapOn": False, "failCgroupV1": False,
        "enableServer": False, "resolvConf": "", "localStorageCapacityIsolation": False, "makeIPTablesUtilChains": False,
        "evictionHard": {}, "authentication": {"webhook": {"enabled": False}}, "authorization": {"mode": "AlwaysAllow"}}))
    for name, containers in pods:
        write(f"/run/pods/{name}.json", json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"}, "spec": {
            "hostNetwork": True, "containers": [{"image": IMAGE, "imagePullPolicy": "Never", **container} for container in containers]}}))
    sh("busybox ip link set lo up; systemd-run -q --unit runtime -p Delegate=yes containerd -c /run/containerd.toml")
    wait_for(lambda: subprocess.run(["ctr", "version"], capture_output=True).returncode == 0, 120)
    sh(f"ctr -n k8s.io images import --snapshotter native {image_archive()}")
    sh("systemd-run -q --unit kubelet kubelet --config /run/kubelet.json --hostname-override node --node-ip 127.0.0.1")
    wait_for(lambda: len(container_ids()) == sum(len(containers) for _, containers in pods), 240, lambda: sh("journalctl -n 40"))


def container_ids():
    """By the container's name."""
    return dict(log.stem.split("_")[-1].rsplit("-", 1) for log in pathlib.Path("/var/log/containers").glob("*.log"))


def observed(target, **how):
    sh("rm -rf out")
    return json.loads(cgbench(f"observe {target} --out out --duration 4s --sample 20ms --format json", **how).stdout)


def limits(target):
    return json.loads(cgbench(f"limits {target} --format json").stdout)
