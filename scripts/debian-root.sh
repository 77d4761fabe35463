# shellcheck shell=bash
# Sourced after common.sh: unpacks Debian's arm64 packages into a folder, without root or QEMU.
#
#   DEBIAN_MIRROR   instead of the Debian mirror that apt uses, or deb.debian.org if it has none

# mirror_of_apt LABEL
mirror_of_apt() {
    # shellcheck disable=SC2016 # the format is apt's own
    apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# has_suite MIRROR SUITE
has_suite() {
    local folder status=0
    folder=$(mktemp -d)
    /usr/lib/apt/apt-helper -qq download-file "${1%/}/dists/$2/InRelease" "$folder/InRelease" \
        >/dev/null 2>&1 || status=1
    rm -r "$folder"
    return "$status"
}

# debian_source SUITE: its line in a sources.list.
debian_source() {
    local mirror=${DEBIAN_MIRROR:-$(mirror_of_apt Debian)}
    mirror=${mirror:-http://deb.debian.org/debian}
    case $1 in
    # Mirrors drop an old release in time.
    bullseye) has_suite "$mirror" "$1" || mirror=http://archive.debian.org/debian ;;
    *-security)
        mirror=$(mirror_of_apt Debian-Security)
        mirror=${mirror:-http://deb.debian.org/debian-security}
        ;;
    esac
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main"
}

# unpack_debian FOLDER SUITE PACKAGE,PACKAGE... [PACKAGE,PACKAGE...]
# Those of the second list come without the packages that they depend on. A SUITE such as
# trixie-backports takes from trixie what it lacks. Set architecture for other than arm64.
unpack_debian() {
    local root=$1 suite=$2 packages=$3 alone=${4:-} contents=${*:2} link sources options=()
    local release=${suite%-backports}
    [[ $(cat "$root/.unpacked" 2>/dev/null) != "$contents" ]] || return 0
    [[ -z $alone ]] || options=("--extract-hook=cd \"\$1\" &&
        export APT_CONFIG=\$MMDEBSTRAP_APT_CONFIG &&
        apt-get -qq -o APT::Sandbox::User=$(id -un) download ${alone//,/ } &&
        for package in *.deb; do dpkg-deb -x \$package . && rm \$package || exit; done")
    install_packages mmdebstrap debian-archive-keyring
    sources=("$(debian_source "$release")")
    if [[ $suite != "$release" ]]; then
        sources+=("$(debian_source "$suite")")
        options+=("--aptopt=APT::Default-Release \"$suite\"")
    fi
    rm -rf "$root"
    mkdir -p "$(dirname "$root")"
    echo "Unpacking Debian $suite for ${architecture:-arm64} into $root" >&2
    mmdebstrap --quiet --mode=chrootless --variant=extract --arch="${architecture:-arm64}" \
        --include="$packages" "${options[@]}" "$release" "$root" "${sources[@]}"
    [[ -e $root/lib ]] || ln -s usr/lib "$root/lib"
    # Absolute links would lead to this machine's own libraries, or nowhere.
    find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
        ln -sfnr "$root$(readlink "$link")" "$link"
    done
    echo "$contents" >"$root/.unpacked"
}

# start_own_apt FOLDER [ARCHITECTURE]: sets up an apt for arm64, and perhaps another architecture,
# that needs no root and keeps to FOLDER. Its sources come on standard input.
start_own_apt() {
    install_packages debian-archive-keyring
    rm -rf "$1"
    mkdir -p "$1/lists/partial" "$1/cache"
    cat >"$1/sources.list"
    cat >"$1/apt.conf" <<END
Dir::State { Lists "$1/lists"; Status "/dev/null"; };
Dir::Cache "$1/cache";
Dir::Etc { SourceList "$1/sources.list"; SourceParts "/dev/null"; };
#clear APT::Architectures;
APT { Architecture "arm64"; Architectures { "arm64"; "${2:-arm64}"; }; Sandbox::User "$(id -un)"; };
END
    own_apt "$1" update
}

# own_apt FOLDER ARGUMENT...: that apt-get. It downloads into FOLDER.
own_apt() {
    (cd "$1" && apt-get -qq -c apt.conf "${@:2}")
}

# unpack_downloads FOLDER ROOT: unpacks each .deb in FOLDER.
unpack_downloads() {
    local package
    for package in "$1"/*.deb; do
        dpkg-deb -x "$package" "$2"
    done
}
