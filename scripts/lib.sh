# Shared by the scripts in this folder. Source it; it only defines things.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Tools that take minutes to install live outside the checkout, so every checkout shares them.
tools=${UNIFORM_ARENA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/uniform-arena}

published=(uniform-arena uniform-arena-build uniform-arena-cli uniform-arena-derive uniform-arena-layout)

# Every feature of the library that goes with either wgpu.
additive_features=(diagnostics encase-012 encase-013 glam glam-030 glam-031 glam-032 glam-033 half mint reflect)

die() {
    echo "error: $*" >&2
    exit 1
}

# Installs those of the given Debian or Ubuntu packages that are missing.
apt_install() {
    command -v apt-get >/dev/null || die "no apt-get here; install the equivalents of: $*"
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    # apt fails rather than wait for another script's install.
    mkdir -p "$tools"
    flock "$tools/apt.lock" "${as_root[@]}" apt-get update -qq
    flock "$tools/apt.lock" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Gets a machine with no GPU and no desktop ready to run shaders: Mesa's software Vulkan and GL.
prepare_drivers() {
    if command -v apt-get >/dev/null; then
        apt_install mesa-vulkan-drivers libvulkan1 libegl1 libegl-mesa0 libgl1-mesa-dri libgles2 "$@"
    else
        echo "No apt-get here, so nothing is installed. Needed: Vulkan and GL drivers $*" >&2
    fi
    # Mesa complains on every start without one.
    if [[ -z ${XDG_RUNTIME_DIR:-} ]]; then
        export XDG_RUNTIME_DIR=$tools/runtime
        mkdir -p "$XDG_RUNTIME_DIR"
    fi
}

# Makes builds outside the workspace use its target folder, and its profile for dependencies.
share_target() {
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
    export CARGO_PROFILE_DEV_DEBUG=false
}

# Lists the features that are on in package $1. The other arguments go to `cargo tree`.
features() {
    cargo tree --locked --target all --edges normal --depth 1 --prefix none --format '{p} {f}' "${@:2}" |
        awk -v package="$1" '$1 == package && $NF !~ /^v[0-9]|\)$/ { print $NF }' | tr , '\n'
}

# Puts a Rust that can compile for target $1 on the PATH: the user's own if it can be given the
# target. It gets a target folder of its own, since it may be another Rust than builds the rest.
use_rust_for() {
    local version=1.96.0
    local prefix=$tools/rust-$version
    export CARGO_TARGET_DIR=$root/target/cross
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    if [[ ! -d $prefix/lib/rustlib/$1 ]]; then
        rustup target add "$1" && return
        command -v micromamba >/dev/null || die "Rust lacks its $1 target; install rustup or micromamba"
        echo "rustup cannot add $1; installing it with Rust $version from conda-forge" >&2
        local verb=create
        [[ ! -d $prefix ]] || verb=install
        micromamba $verb --yes --quiet --prefix "$prefix" --channel conda-forge \
            "rust=$version" "rust-std-$1=$version"
    fi
    PATH=$prefix/bin:$PATH
}
