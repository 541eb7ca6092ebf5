# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this use its variables.
# Shared by the scripts: installs what is missing, and knows how a release is built.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
VENV=$ROOT/.build/venv
UNPACKED=$ROOT/.build/unpacked
BUILD_PACKAGES=(g++ git pkg-config libgpiod-dev libosmium2-dev zlib1g-dev libbz2-dev liblz4-dev libexpat1-dev
    libjson-c-dev libutf8proc-dev libmicrohttpd-dev)
# Valgrind before 3.20 cannot read the DWARF 5 that clang emits.
RELEASE_FLAGS=(-c release --static-swift-stdlib -Xswiftc -warnings-as-errors -Xcc -gdwarf-4)
# Fewer libraries and symbols to load, and tables of pointers that are read-only once loaded.
RELEASE_FLAGS+=(-Xlinker -Lpackaging/static -Xlinker --no-export-dynamic -Xlinker -zrelro -Xlinker -znow)

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "'$*' needs root, and there is no sudo. Run it as root, then run this script again."
    fi
}

update_package_lists() {
    [ -n "${package_lists_are_fresh:-}" ] || as_root apt-get -qq -o DPkg::Lock::Timeout=600 update >&2
    package_lists_are_fresh=yes
}

need_packages() {
    local name missing=()
    command -v dpkg-query >/dev/null || die "This is not Debian or a relative. See docs/install.md for what to install."
    for name in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_swift() {
    if ! command -v swift >/dev/null; then
        update_package_lists
        [[ $(apt-cache show swiftlang 2>/dev/null) =~ Version:\ [6-9] ]] ||
            die "This system has no Swift 6 package. Use Debian 13, or put a toolchain from swift.org on PATH."
        need_packages swiftlang swiftlang-dev
    fi
    [[ $(swift --version 2>&1) =~ Swift\ version\ ([6-9]|[1-9][0-9])\. ]] ||
        die "pinfix needs Swift 6.0.3 or later. Put a newer toolchain first on PATH."
}

# Leaves the tools of Tests/requirements.txt in $VENV/bin.
need_python() {
    cmp -s "$ROOT/Tests/requirements.txt" "$VENV/requirements.txt" && return 0
    need_packages python3 python3-venv ca-certificates
    say "Installing the Python test tools"
    /usr/bin/python3 -m venv "$VENV"
    "$VENV/bin/pip" install -q --disable-pip-version-check -r "$ROOT/Tests/requirements.txt" >&2
    cp "$ROOT/Tests/requirements.txt" "$VENV/requirements.txt"
}

# unpack_packages FOLDER PACKAGE...: leaves the packages' files in FOLDER, and installs only the libraries they need.
unpack_packages() {
    local folder=$1 file libraries
    shift
    update_package_lists
    mapfile -t libraries < <(apt-cache depends "$@" | awk '$1 ~ /^(Pre)?Depends:$/ && $2 ~ /^lib/ {print $2}' | sort -u)
    need_packages "${libraries[@]}"
    say "Unpacking $* into $folder"
    rm -rf "$folder" "$folder.part"
    mkdir -p "$folder.part"
    (cd "$folder.part" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@")
    for file in "$folder.part"/*.deb; do dpkg-deb -x "$file" "$folder.part/root"; done
    mv "$folder.part/root" "$folder"
    rm -r "$folder.part"
}

# Leaves Debian's gpsd, its clients and chrony in $UNPACKED. Installing them would start services, take any USB receiver,
# and remove the machine's own time service.
need_gpsd_and_chrony() {
    "$UNPACKED/usr/sbin/gpsd" -V >/dev/null 2>&1 && "$UNPACKED/usr/sbin/chronyd" -v >/dev/null 2>&1 && return 0
    unpack_packages "$UNPACKED" gpsd gpsd-clients gpsd-tools python3-gps libgps-dev chrony
}

# Leaves the script and the settings of Debian's raspi-firmware in .build. That package is in a section which this
# machine may not use, so apt gets a list of sources and a folder of its own.
need_raspi_firmware() {
    local folder=$ROOT/.build/raspi-firmware
    [ ! -d "$folder" ] || return 0
    local work=$folder.part source
    update_package_lists
    # shellcheck disable=SC2016 # apt expands them
    source=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian' | sed -n 1p)
    if [ -z "$source" ]; then
        say "apt knows no Debian mirror, so setup will not be tested against raspi-firmware"
        return 0
    fi
    say "Unpacking raspi-firmware into $folder"
    rm -rf "$work"
    mkdir -p "$work/lists/partial"
    echo "deb $source non-free-firmware" >"$work/sources.list"
    local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList="$work/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work")
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" download raspi-firmware)
    dpkg-deb --fsys-tarfile "$work"/*.deb | tar x --one-top-level="$work/root" ./etc
    mv "$work/root" "$folder"
    rm -r "$work"
}

# Puts systemctl on the PATH, for the tests of 'pinfix setup'. A machine without systemd, such as a container, gets
# only that one program.
need_systemctl() {
    local folder=$ROOT/.build/systemd
    command -v systemctl >/dev/null && return 0
    if ! "$folder/path/systemctl" --version >/dev/null 2>&1; then
        unpack_packages "$folder" systemd
        mkdir "$folder/path"
        # It is in /bin on Debian 12, and in /usr/bin on Debian 13.
        find "$folder" -path '*/bin/systemctl' -exec ln -s {} "$folder/path/" ';'
    fi
    PATH=$PATH:$folder/path
}
