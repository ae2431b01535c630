# shellcheck shell=bash
# Shared by the scripts here: where things are, root, packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(build-essential cmake pkg-config libcgroup-dev libhwloc-dev libjansson-dev libyaml-dev libsmartcols-dev)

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

install_packages() {
    local missing=() package
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu; if the next step fails, install your system's equivalents of: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == *installed &&
            $(dpkg-query -W -f '${db:Status-Status}' "$package") != not-* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    as_root "to install packages" apt-get update -qq >&2
    as_root "to install packages" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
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
