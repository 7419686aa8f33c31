# Shell functions that take a fresh Debian or Ubuntu machine to a built tosa2c. They run at the top of
# the repository.

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_packages PACKAGE...: names those that are missing, then installs them.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "Not a Debian system; going on as if it had the like of: $*"
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *" ok installed"* ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing with apt-get: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

BUILD_PACKAGES=(gcc libc6-dev make cmake uthash-dev libjansson-dev libnanopb-dev libomp-dev)

# build_preset PRESET TARGETS [CMAKE_OPTION...]
build_preset() {
    cmake --preset "$1" "${@:3}" >/dev/null
    # shellcheck disable=SC2086
    cmake --build --preset "$1" --parallel "$(nproc)" --target $2
}
