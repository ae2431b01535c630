# shellcheck shell=bash
# Shared by the scripts here: where things are, root, packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(build-essential cmake pkg-config libcgroup-dev libhwloc-dev libjansson-dev libyaml-dev libsmartcols-dev libcurl4-openssl-dev)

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

# changes_with PINS PACKAGE...: a line for each installed package that installing these would change.
changes_with() {
    local plan
    plan=$("${apt_install[@]}" --simulate -o "Dir::Etc::PreferencesParts=$1" "${@:2}") || return
    sed -nE 's/^Inst ([^ ]+) \[([^]]+)\] \(([^ ]+).*/\1 \2 -> \3/p; s/^(Remv|Purg) ([^ ]+) \[([^]]+)\].*/\2 \3 -> removed/p' <<<"$plan"
}

# versions_to_try CHANGES PACKAGE...: lines of "SOURCE VERSION" that may spare a change. First what is installed,
# since libc6-i386, say, needs the libc6 of its own version; then older versions of the packages asked for.
versions_to_try() {
    local package version candidate
    while read -r package _; do
        dpkg-query -W -f '${source:Package} ${Version}\n' "$package"
    done <<<"$1" | sort -u
    for package in "${@:2}"; do
        candidate=$(LC_ALL=C apt-cache policy "$package" | sed -n 's/^ *Candidate: //p')
        apt-cache show "$package" | awk '/^(Package|Source):/ { name = $2 } /^Version:/ { version = $2 } /^$/ { print name, version }' |
            while read -r package version; do
                if dpkg --compare-versions "$version" lt "$candidate"; then echo "$package $version"; fi
            done
    done
}

# fewest_changes PINS PACKAGE...: adds to the folder PINS each pin that spares a change, and prints the changes that remain.
# apt on its own tries only the newest version of a new package.
fewest_changes() {
    local changes fewer name version pin count=1000
    changes=$(changes_with "$@") || return
    [[ -n $changes ]] || return 0
    while [[ -n $changes ]] && read -r name version; do
        pin=$1/zz-cgbench-$((count++))
        printf 'Package: src:%s\nPin: version %s\nPin-Priority: 999\n' "$name" "$version" >"$pin"
        if fewer=$(changes_with "$@" 2>/dev/null) && (($(wc -w <<<"$fewer") < $(wc -w <<<"$changes"))); then
            changes=$fewer
        else
            rm "$pin"
        fi
    done <<<"$(versions_to_try "$changes" "${@:2}")"
    echo "$changes"
}

# A new libc changes what a host measures. So this changes as few installed packages as it can, and names them first.
install_packages() (
    local missing=() package own_pins changes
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
    pins=$(mktemp -d)
    trap 'rm -rf "$pins"' EXIT
    eval "$(apt-config shell own_pins Dir::Etc::PreferencesParts/d)"
    [[ ! -d $own_pins ]] || cp -rL "$own_pins/." "$pins"
    changes=$(fewest_changes "$pins" "${missing[@]}") || { say "apt cannot install these; Debian 12 and Ubuntu 22.04 are the oldest systems supported" && exit 3; }
    if [[ -n $changes ]]; then
        say "for that, apt will change these installed packages, which may change what this host measures:"
        echo "  ${changes//$'\n'/$'\n'  }" >&2
    else
        say "no installed package will change"
    fi
    as_root "to install packages" env DEBIAN_FRONTEND=noninteractive \
        "${apt_install[@]}" -o "Dir::Etc::PreferencesParts=$pins" "${missing[@]}" >&2
)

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
