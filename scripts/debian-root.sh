# shellcheck shell=bash
# Sourced after common.sh: unpacks Debian's arm64 packages into a folder, without root or QEMU.

# DEBIAN_MIRROR, else the Debian mirror that apt uses. On Ubuntu there is none, and mmdebstrap's
# default serves.
debian_mirror() {
    # shellcheck disable=SC2016 # the format is apt's own
    echo "${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
}

# unpack_debian FOLDER SUITE PACKAGE,PACKAGE...
unpack_debian() {
    local root=$1 suite=$2 packages=$3 mirror link sources=()
    [[ $(cat "$root/.unpacked" 2>/dev/null) != "$suite $packages" ]] || return 0
    install_packages mmdebstrap debian-archive-keyring
    mirror=$(debian_mirror)
    [[ -z $mirror ]] ||
        sources=("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main")
    rm -rf "$root"
    mkdir -p "$(dirname "$root")"
    echo "Unpacking Debian $suite for arm64 into $root" >&2
    mmdebstrap --quiet --mode=chrootless --variant=extract --arch=arm64 --include="$packages" \
        "$suite" "$root" "${sources[@]}"
    [[ -e $root/lib ]] || ln -s usr/lib "$root/lib"
    # Absolute links would lead to this machine's own libraries, or nowhere.
    find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
        ln -sfnr "$root$(readlink "$link")" "$link"
    done
    echo "$suite $packages" >"$root/.unpacked"
}

# private_apt ROOT deb|deb-src FOLDER: sets the array `apt` to options with which apt fetches from
# where ROOT's packages came, keeps its lists in FOLDER, and needs no privileges.
private_apt() {
    local root=$1 kind=$2 folder=$3
    apt=(-qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache"
        -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o Dir::State::Status=/dev/null -o "APT::Sandbox::User=$(id -un)")
    rm -rf "$folder"
    mkdir -p "$folder/lists/partial" "$folder/cache"
    sed -n "0,/^deb /s/^deb /$kind /p" "$root/etc/apt/sources.list" >"$folder/sources.list"
}
