# shellcheck shell=bash
# What the scripts in this folder share.

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    ((EUID == 0)) || command=(sudo "${command[@]}")
    "${command[@]}" "$@"
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    [[ ${missing[*]} ]] || return 0
    apt_get update
    apt_get install --no-install-recommends "${missing[@]}"
}

later_debian=${XDG_CACHE_HOME:-$HOME/.cache}/latkex

# Usage: later_command PACKAGE PATH. Prints the words that run a program from `need_later`, one to a line.
later_command() {
    local libraries=$later_debian/$1/usr/lib/x86_64-linux-gnu
    printf '%s\n' "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$later_debian/$1/$2"
}

# shellcheck disable=SC2034 # The other scripts use it.
mapfile -t botan < <(later_command botan usr/bin/botan)

# Usage: need_later PACKAGE...
# Debian 12's Botan has no TLS 1.3, and its HAProxy reads no PROXY field of ours. So a later release's
# packages are unpacked into a folder named after the first, with all that they depend on down to libc,
# by an apt that believes nothing to be installed.
need_later() {
    local state mirror root=$later_debian/$1
    [[ ! -d $root ]] || return 0
    mkdir -p "${root%/*}"
    state=$(mktemp -d "$root.XXXXXX")
    apt_get update
    # shellcheck disable=SC2016 # apt fills this in.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "$state"/{lists,archives}/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$state/forky.list"
    cat >"$state/apt.conf" <<END
Dir::Etc { SourceList "$state/forky.list"; SourceParts "/dev/null"; };
Dir::State { Lists "$state/lists"; Status "/dev/null"; };
Dir::Cache "$state";
APT { Install-Recommends "false"; Get::Download-Only "true"; };
END
    apt-get -qq --config-file "$state/apt.conf" update
    apt-get -qq --config-file "$state/apt.conf" install "$@"
    find "$state/archives" -name '*.deb' -print0 | xargs -0 -I '{}' dpkg-deb --extract '{}' "$state/root"
    mv "$state/root" "$root"
    rm -r "$state"
}

# Usage: use_rust VERSION PACKAGE... Puts first on the PATH that Rust from conda-forge, with those packages.
use_rust() {
    local toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/latkex/rust-$1
    mkdir -p "${toolchain%/*}"
    # Two scripts may ask at once.
    {
        flock 9
        [[ -x $toolchain/bin/cargo ]] ||
            micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "rust=$1" "${@:2}"
    } 9>"$toolchain.lock"
    export PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=target/${0##*/}
    rustc --version | grep -F "rustc $1 "
}

# The oldest Rust that the project claims, with the other targets' standard libraries and cargo-deny.
use_oldest_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
    use_rust "$version" cargo-deny {rust-src,rust-std-{aarch64-unknown-linux-gnu,wasm32-unknown-unknown}}="$version"
}

# Finds the vector files, which docs/checks.md describes. Without them, $without_vectors has the options that
# skip the tests which need them.
find_vectors() {
    without_vectors=()
    if [[ ${LATKEX_VECTORS-} || -d ../shared/vectors ]]; then
        LATKEX_VECTORS=$(realpath --canonicalize-existing "${LATKEX_VECTORS:-../shared/vectors}")
        export LATKEX_VECTORS
        return
    fi
    mapfile -t without_vectors < <(grep -rhA1 --include '*.rs' 'ignore = "needs LATKEX_VECTORS"' crates |
        sed -n 's/^ *fn \([a-z0-9_]*\).*/--skip=\1/p' | sort -u)
}

report_skipped() {
    [[ ${without_vectors[*]} ]] || return 0
    echo "SKIPPED, as LATKEX_VECTORS names no folder of vector files (see docs/checks.md):"
    printf '  %s\n' "${without_vectors[@]#--skip=}"
}

# Prints Cargo's description of each published package, one to a line.
published_packages() {
    cargo metadata --no-deps --format-version 1 | jq -c '.packages[] | select(.publish == null)'
}

# The packages that hold kernels.
# shellcheck disable=SC2034 # The other scripts use it.
kernels=(--package=latkex-{simd,core,ring-lwe,lwe-frodo,bliss,ml-dsa})
# Their tests that are slow under an emulator, and run no kernel that the others leave out.
# shellcheck disable=SC2034
slow_tests=(--skip={exact_law,samplers::,every_value,interoperates,heap,a_changed_bit,bounds::})

# Usage: demos BACKEND COMMAND... Runs a handshake of each kind in the program, which must pick that backend.
demos() {
    local suite
    for suite in FSXY-X25519-FrodoKEM-976-AES Peikert-{X25519-NewHope1024-ML-DSA-65,192} 2-ZZDSD-100; do
        "${@:2}" demo --suite "$suite" | grep -x "backend *$1"
    done
}

# Runs Cargo with these arguments, and prints the paths of the test programs that it built.
test_programs() {
    cargo "$@" --locked --message-format json-render-diagnostics | jq -r 'select(.profile.test) | .executable'
}

# Builds the tests of latkex-checks in the release profile, and prints their path. This mangling gives
# each copy of a generic function a name of its own.
release_checks() (
    # Valgrind hides ADX, and this tells `graviola` to run all the same.
    if has_adx; then export VALGRIND_BUG_494162=1; fi
    RUSTFLAGS=-Csymbol-mangling-version=v0 CARGO_TARGET_DIR=target/checks \
        test_programs test --no-run --release --package latkex-checks --no-default-features --test all
)

has_adx() { grep -qw adx /proc/cpuinfo; }
