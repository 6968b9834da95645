# shellcheck shell=bash
# How ./dev gets what it needs. Only install_packages changes the system.

# For what is fetched but not installed.
tools=$PWD/cache/tools

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo. Install those packages as root, then try again." >&2
        return 1
    fi
}

# install_packages [--optional] PACKAGE...
install_packages() {
    local optional=false missing=() wanted=() package
    if [[ $1 == --optional ]]; then
        optional=true
        shift
    fi
    if ! command -v apt-get >/dev/null; then
        echo "Kiln needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    for package in "${missing[@]}"; do
        if ! $optional || apt-get install --simulate "$package" &>/dev/null; then
            wanted+=("$package")
        else
            echo "$package is not available, so the tests that need it are skipped." >&2
        fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${wanted[@]}" >&2
}

# Runs a function once, unless its folder under $tools was completed with the same arguments.
# fetch_once NAME FUNCTION ARGUMENT...
fetch_once() {
    [[ ! -f $tools/$1/.complete || $(<"$tools/$1/.complete") != "${*:2}" ]] || return 0
    echo "Fetching $1 into $tools" >&2
    rm -rf "${tools:?}/$1"
    mkdir -p "$tools/$1"
    "$2" "$tools/$1" "${@:3}"
    echo "${*:2}" >"$tools/$1/.complete"
}

# An absolute link would lead out of the folder.
make_self_contained() {
    local link
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
    [[ -e $1/lib ]] || ln -s usr/lib "$1/lib"
}

unpack_debian_into() {
    local root=$1 suite=$2 architecture=$3 apt=$1.apt site release package
    # shellcheck disable=SC2016 # These are apt's variables.
    read -r site release < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian' | grep -v -- -updates)
    mkdir -p "$apt"/{lists/partial,cache/archives/partial,none}
    touch "$apt/status"
    echo "deb $site ${suite/current/$release} main" >"$apt/sources.list"
    local options=(-qq -o Dir::Etc::sourcelist="$apt/sources.list" -o Dir::Etc::sourceparts="$apt/none"
        -o Dir::State::lists="$apt/lists" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt/cache"
        -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)"
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" -y --download-only --no-install-recommends install "${@:4}"
    for package in "$apt"/cache/archives/*.deb; do
        dpkg-deb --extract "$package" "$root"
    done
    rm -rf "$apt"
    make_self_contained "$root"
}

# Unpacks Debian's packages, and all that they need, into $tools/NAME. SUITE may be "current".
# unpack_debian NAME SUITE ARCHITECTURE PACKAGE...
unpack_debian() {
    fetch_once "$1" unpack_debian_into "${@:2}"
}

pip_install_into() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "${@:2}"
}

# Unpacks wheels into the folder `files`, without what they depend on.
unpack_wheels_into() {
    pip_install_into "$1" --no-deps --target "$1/files" "${@:2}"
}

# Puts NVIDIA's assembler on PATH, from its own package on PyPI if the system has none.
find_ptxas() {
    command -v ptxas >/dev/null && return
    fetch_once ptxas pip_install_into nvidia-cuda-nvcc-cu12==12.6.85
    PATH=$PATH:$(dirname "$(find "$tools/ptxas" -name ptxas -type f)")
}

conda_install_into() {
    micromamba create --quiet --yes --prefix "$1/env" --override-channels --channel conda-forge "${@:2}"
}

# The drivers of tests/drivers/. Each stays in its folder, out of the system's list of drivers.
fetch_drivers() {
    unpack_debian pocl-arm64 current arm64 pocl-opencl-icd ocl-icd-opencl-dev libzstd-dev libxxhash-dev libcjson-dev
    unpack_debian mesa trixie amd64 mesa-opencl-icd libcjson1
    unpack_debian mesa-arm64 trixie arm64 mesa-opencl-icd mesa-drm-shim libcjson1
    unpack_debian mesa-unstable-arm64 sid arm64 mesa-opencl-icd mesa-drm-shim libcjson1
    unpack_debian mesa-unstable sid amd64 mesa-opencl-icd mesa-drm-shim libcjson1
    unpack_debian intel-gpu current amd64 intel-opencl-icd
    if command -v micromamba >/dev/null; then
        fetch_once intel-cpu conda_install_into intel-opencl-rt
        fetch_once pocl7 conda_install_into 'pocl-cpu=7.*'
    fi
}
