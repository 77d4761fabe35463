#!/usr/bin/env bash
# Copies a package to a board, and runs doctor --full, tune and precompile there. It brings back
# doctor's report, and the kernel binaries and the tuning result for later packages to ship.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

usage() {
    cat <<END
Usage: deploy.sh [OPTION...] USER@BOARD [EDGEPIPE_OPTION...]
  -b BOARD    build and send this board's package [rk3576]
  -p TARBALL  send this package instead
  -d FOLDER   unpack it here on the board [edgepipe, in the home folder]
  -o FOLDER   collect the binaries here [binaries/]
  -r FILE     save doctor's report here [dist/doctor-BOARD.json]
  -s SECONDS  of doctor's sustained load [60]
  -F FILE     an ssh configuration, for a port or a key
Options after the board, such as --sigma 2, go to all three commands.
END
    exit "$1"
}

from_caller() {
    [[ $1 == /* ]] && echo "$1" || echo "$caller_folder/$1"
}

board=rk3576 tarball='' remote=edgepipe collection=$PWD/binaries report='' seconds=60 ssh=(ssh)
while getopts b:p:d:o:r:s:F:h option; do
    case $option in
    b) board=$OPTARG ;;
    p) tarball=$(from_caller "$OPTARG") ;;
    d) remote=$OPTARG ;;
    o) collection=$(from_caller "$OPTARG") ;;
    r) report=$(from_caller "$OPTARG") ;;
    s) seconds=$OPTARG ;;
    F) ssh+=(-F "$(from_caller "$OPTARG")") ;;
    h) usage 0 ;;
    *) usage 2 >&2 ;;
    esac
done
shift $((OPTIND - 1))
(($#)) || usage 2 >&2
host=$1
shift

# ssh joins its arguments into a line for the board's shell, so each is quoted for any POSIX shell.
on_board() {
    local word line=
    for word in "$@"; do
        line+="'${word//\'/\'\\\'\'}' "
    done
    "${ssh[@]}" -- "$host" "$line"
}

if [[ -z $tarball ]]; then
    scripts/cross-build.sh "$board"
    tarball=$(echo dist/edgepipe-*-"$board".tar.gz)
fi
[[ -f $tarball ]] || die "there is no package $tarball"
[[ $remote == /* ]] || remote=./$remote
made=$remote/share/edgepipe/binaries
[[ -n $report ]] || report=$PWD/dist/doctor-${host##*@}.json

on_board mkdir -p "$remote"
on_board tar -xzof - -C "$remote" --strip-components=1 <"$tarball"
# The report matters most when a claim has failed. An earlier one must not pass for it.
on_board rm -f "$remote/doctor.json"
status=0
on_board "$remote/bin/edgepipe" doctor --full --seconds "$seconds" --report "$remote/doctor.json" \
    "$@" || status=$?
if findings=$(on_board cat "$remote/doctor.json"); then
    mkdir -p "$(dirname "$report")"
    printf '%s\n' "$findings" >"$report"
    echo "The board's report is in $report"
fi
((status == 0)) || exit "$status"
on_board "$remote/bin/edgepipe" tune "$@"
on_board "$remote/bin/edgepipe" precompile "$@" "$made"

mkdir -p "$collection"
on_board tar -cf - -C "$made" . |
    tar -xvof - -C "$collection" --wildcards --no-wildcards-match-slash './*.bin' './*.tuning'
echo "Installed in $remote on $host. Packages built from now on ship what is in binaries/."
