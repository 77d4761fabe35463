# shellcheck shell=bash
# Sourced after common.sh: unpacks Debian's arm64 packages into a folder, without root or QEMU.

# DEBIAN_MIRROR, else the Debian mirror that apt uses. On Ubuntu there is none, and mmdebstrap's
# default serves.
debian_mirror() {
    # shellcheck disable=SC2016 # the format is apt's own
    echo "${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
}

# debian_source SUITE [MIRROR]: its line for mmdebstrap, or nothing where there is no such mirror.
debian_source() {
    local mirror=${2:-$(debian_mirror)}
    [[ -z $mirror ]] ||
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main"
}

# unpack_debian FOLDER SUITE PACKAGE,PACKAGE... [PACKAGE,PACKAGE...]
# Those of the second list come without the packages that they depend on. A SUITE such as
# trixie-backports takes from trixie what it lacks. Set architecture for other than arm64.
unpack_debian() {
    local root=$1 suite=$2 packages=$3 alone=${4:-} contents=${*:2} link sources options=()
    local release=${suite%-backports} mirror
    [[ $(cat "$root/.unpacked" 2>/dev/null) != "$contents" ]] || return 0
    [[ -z $alone ]] || options=("--extract-hook=cd \"\$1\" &&
        export APT_CONFIG=\$MMDEBSTRAP_APT_CONFIG &&
        apt-get -qq -o APT::Sandbox::User=$(id -un) download ${alone//,/ } &&
        for package in *.deb; do dpkg-deb -x \$package . && rm \$package || exit; done")
    install_packages mmdebstrap debian-archive-keyring
    mapfile -t sources < <(debian_source "$release")
    if [[ $suite != "$release" ]]; then
        # mmdebstrap has no default for backports.
        mirror=$(debian_mirror)
        mirror=${mirror:-http://deb.debian.org/debian}
        sources=("$(debian_source "$release" "$mirror")" "$(debian_source "$suite" "$mirror")")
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

# fetch_debian_source ROOT PACKAGE FOLDER: its source, from where ROOT's packages came.
fetch_debian_source() {
    local root=$1 package=$2 folder=$3
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache"
        -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "APT::Sandbox::User=$(id -un)")
    install_packages dpkg-dev
    rm -rf "$folder"
    mkdir -p "$folder/lists/partial" "$folder/cache"
    sed -n '0,/^deb /s/^deb /deb-src /p' "$root/etc/apt/sources.list" >"$folder/sources.list"
    "${apt[@]}" update
    (cd "$folder" && "${apt[@]}" source "$package" >/dev/null 2>&1)
}
