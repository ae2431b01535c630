# shellcheck shell=bash
# Shared by the scripts here: where things are, root, packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${CGBENCH_TEST_CACHE:-/var/cache/cgbench-tests}
# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(build-essential cmake pkg-config libcgroup-dev libhwloc-dev libjansson-dev libyaml-dev libsmartcols-dev libpcre2-dev libcurl4-openssl-dev)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# as_root REASON COMMAND...
as_root() {
    local reason=$1
    shift
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        say "using sudo $reason"
        sudo "$@"
    else
        say "root is needed $reason, and there is no sudo: run this as root"
        exit 3
    fi
}

# By default apt also upgrades whatever was built from the same source as a package that it must upgrade.
apt_install=(apt-get install -y -qq --no-install-recommends --no-upgrade -o APT::Get::Upgrade-By-Source-Package=false)

# A new libc changes what a host measures. So this first names the installed packages that apt will change.
install_packages() {
    local missing=() package plan changes
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu; if the next step fails, install your system's equivalents of: $*"
        return
    fi
    for package in "$@"; do
        [[ $'\n'$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == *$'\n'installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    as_root "to install packages" apt-get update -qq >&2
    plan=$("${apt_install[@]}" --simulate "${missing[@]}") ||
        { say "apt cannot install these; Debian 12 and Ubuntu 22.04 are the oldest systems supported" && exit 3; }
    changes=$(sed -nE 's/^Inst ([^ ]+) \[([^]]+)\] \(([^ ]+).*/  \1 \2 -> \3/p; s/^(Remv|Purg) ([^ ]+) \[([^]]+)\].*/  \2 \3 -> removed/p' <<<"$plan")
    if [[ -n $changes ]]; then
        say "for that, apt will change these installed packages, which may change what this host measures:"$'\n'"$changes"
    else
        say "no installed package will change"
    fi
    as_root "to install packages" env DEBIAN_FRONTEND=noninteractive "${apt_install[@]}" "${missing[@]}" >&2
}

# build FOLDER [CMAKE OPTION...]: quiet unless it fails.
build() {
    local folder=$root/$1
    shift
    [[ -x $folder/cgbench ]] || say "building in $folder"
    mkdir -p "$folder"
    if ! { cmake -S "$root" -B "$folder" "$@" && cmake --build "$folder" -j "$(nproc)"; } >"$folder/build.log" 2>&1; then
        grep -v '^\[ *[0-9]*%\]' "$folder/build.log" | tail -n 60 >&2
        say "the build failed; the whole log is $folder/build.log"
        exit 3
    fi
}

build_sanitized() {
    build build-sanitize -DCMAKE_C_COMPILER=clang -DCGBENCH_SANITIZE=ON -DCGBENCH_FUZZ=ON -DCGBENCH_WERROR=ON -DCGBENCH_GO=OFF
}

# prints TEXT COMMAND...: not a pipe to grep -q, which could end the command early, and would hide what it said.
prints() {
    local output
    output=$("${@:2}") && [[ $output == *"$1"* ]] && return
    say "\`${*:2}\` failed, or did not print \"$1\":"$'\n'"$output"
    return 1
}

# install_go_tool NAME MODULE@VERSION: a version that Debian 12's Go can still build.
install_go_tool() {
    command -v "$1" >/dev/null || GOBIN=$root/build-test/tools go install "$2"
}

# install_conda_tools NAME PACKAGE...: into $cache/NAME. Debian has no Kubernetes; conda-forge has.
install_conda_tools() {
    [[ ! -d $cache/$1/bin ]] || return 0
    command -v micromamba >/dev/null || { say "this needs micromamba, to fetch ${*:2}" && exit 3; }
    micromamba create -y -q -p "$cache/$1" -c conda-forge "${@:2}" >&2
}
