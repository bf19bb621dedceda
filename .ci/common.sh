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

# Builds the tests, and prints the paths of those that test the libraries.
test_programs() {
    cargo test --workspace --no-run --message-format json |
        jq -r 'select(.profile.test and (.manifest_path | test("/(cli|testkit)/") | not)) | .executable'
}
