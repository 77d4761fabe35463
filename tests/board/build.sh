#!/usr/bin/env bash
# Makes build/virtual-board: Debian's arm64 kernel, and an initramfs with the board's package.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source scripts/board-build.sh

kernel=$PWD/build/kernel
board=$PWD/build/virtual-board
root=$board/root
modules=(virtio_mmio 9pnet_virtio 9p virtio_blk vfat nls_cp437 nls_ascii nls_utf8 exfat ext4
    crc32c_generic governor_simpleondemand governor_userspace vivid vgem)

build_gpu_module() {
    cp -ru tests/board/gpu "$board"
    make -s -C "$kernel/usr/src/linux-headers-$release" "M=$board/gpu" ARCH=arm64 \
        CROSS_COMPILE=aarch64-linux-gnu- CONFIG_DEBUG_INFO_BTF_MODULES= KCFLAGS=-Werror modules
}

add_modules() {
    local folder=lib/modules/$release
    modprobe -d "$kernel" -S "$release" --show-depends -a "${modules[@]}" |
        sed -n "s#^insmod $kernel/*\([^ ]*\).*#\1#p" | sort -u |
        (cd "$kernel" && xargs cp --parents -t "$root" "$folder"/modules.{order,builtin*})
    cp "$board/gpu/virtual_gpu.ko" "$root/$folder"
    depmod -b "$root" "$release"
}

add_programs() {
    install -D "$kernel/bin/busybox" "$root/bin/busybox"
    install tests/board/init.sh "$root/init"
    cp -L build/sysroot/lib/aarch64-linux-gnu/{ld-linux-aarch64.so.1,lib{c,m}.so.6} \
        build/sysroot/lib/aarch64-linux-gnu/lib{pthread.so.0,rt.so.1,dl.so.2} "$root/lib"
    dpkg-deb -x dist/edgepipe-*-rk3576.deb "$root"
}

add_tests() {
    local tests=build/rk3576 programs=(vgem_frames camera_frames camera_example)
    build_arm64_tests
    cmake --build "$tests" --target "${programs[@]}" >&2
    cp "${programs[@]/#/$tests/}" "$root/bin"
    cp -L build/sysroot/usr/lib/aarch64-linux-gnu/libcmocka.so.0 "$root/lib"
}

PATH=$PATH:/usr/sbin:/sbin
install_packages kmod cpio make
scripts/cross-build.sh rk3576 >&2
tests/board/kernel.sh
release=$(cat "$kernel/release")
rm -rf "$root"
mkdir -p "$root"
build_gpu_module
add_modules
add_programs
add_tests
ln -sf "$kernel/boot/vmlinuz-$release" "$board/vmlinuz"
(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$board/initrd.cpio"
