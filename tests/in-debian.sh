#!/usr/bin/env bash
# in-debian.sh SUITE [CTEST_ARGUMENT...]: runs scripts/test.sh as a new user in a new root of that
# release of Debian. It needs root, or user namespaces with subordinate ids.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"
source scripts/debian-root.sh

suite=${1:?name a release of Debian, such as trixie}
shift
install_packages mmdebstrap debian-archive-keyring uidmap git
mapfile -t sources < <(debian_source "$suite")
checkout=$(mktemp)
trap 'rm -f "$checkout"' EXIT
git ls-files -z --cached --others --exclude-standard |
    tar -cf "$checkout" --ignore-failed-read --transform 's,^,edgepipe/,S' --null -T -

# shellcheck disable=SC2016 # mmdebstrap gives each hook the root as $1
in_root='chroot "$1" env -i PATH=/usr/sbin:/usr/bin'
tests="cd edgepipe && CI=true scripts/test.sh ${*@Q}"
mmdebstrap --variant=apt --include=passwd,sudo --dpkgopt=force-unsafe-io \
    --customize-hook="tar-in $checkout /etc/skel" \
    --customize-hook="$in_root useradd -m user" \
    --customize-hook="$in_root sh -c 'echo user ALL=NOPASSWD:ALL >/etc/sudoers.d/user'" \
    --customize-hook="$in_root runuser -l user -c ${tests@Q}" \
    "$suite" /dev/null "${sources[@]}" </dev/null
