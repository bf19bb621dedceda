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

# The packages that hold kernels.
# shellcheck disable=SC2034 # The other scripts use it.
kernels=(--package=latkex-{simd,core,ring-lwe,lwe-frodo,bliss})
# Their tests that are slow under an emulator, and run no kernel that the others leave out.
# shellcheck disable=SC2034
slow_tests=(--skip={exact_law,samplers::,every_value,interoperates,heap,a_changed_bit})

# Runs Cargo with these arguments, and prints the paths of the test programs that it built.
test_programs() {
    cargo "$@" --locked --message-format json-render-diagnostics | jq -r 'select(.profile.test) | .executable'
}

# Builds the program and latkex-checks in one release build, and prints the path of the latter.
release_checks() {
    test_programs build --release --package latkex-cli --package latkex-checks --bins --test secrets
}
