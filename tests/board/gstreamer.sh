#!/usr/bin/env bash
# Makes build/virtual-board/gstreamer.tar: a root with just enough of Debian's arm64 GStreamer for
# a camera, and the board's package as dpkg would unpack it. tests/board/build.sh must have run.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source scripts/debian-root.sh

debian=$PWD/build/gstreamer-root
archive=build/virtual-board/gstreamer.tar
plugins=./usr/lib/aarch64-linux-gnu/gstreamer-1.0

# The two sets of plug-ins come without their dependencies, as only three plug-ins are kept.
unpack_debian "$debian" bookworm \
    gstreamer1.0-tools,libgstreamer-plugins-base1.0-0,libgudev-1.0-0,libv4l-0 \
    gstreamer1.0-plugins-base,gstreamer1.0-plugins-good
tar -cf "$archive" -C "$debian" --exclude={./usr/share,./var,./dev,gconv,"$plugins"} .
tar -rf "$archive" -C "$debian" "$plugins"/libgst{coreelements,video4linux2,videoconvertscale}.so
dpkg-deb --fsys-tarfile dist/edgepipe-*-rk3576.deb >"$archive.package"
tar -Af "$archive" "$archive.package"
rm "$archive.package"
