# shellcheck shell=bash
# Sourced after common.sh: puts together, under build/sdks, what vendors' SDKs have in them.
# The compilers and libraries are Debian 11's, whose GCC 9.3 is also Ubuntu 20.04's. Debian no
# longer offers CMake 3.16 or headers as old as Linux 4.18's, so these come from conda-forge.
source scripts/debian-root.sh

sdks=$PWD/build/sdks

fetch_old_tools() {
    [[ ! -d $sdks/conda ]] || return 0
    command -v micromamba >/dev/null || die "this needs micromamba on the PATH"
    micromamba create -qy -p "$sdks/conda" -c conda-forge cmake=3.16 \
        kernel-headers_linux-aarch64=4.18
}

unpack_sdks() {
    local libraries=opencl-c-headers,libxxhash-dev,libc6-dev,libpng-dev,libjpeg62-turbo-dev
    libraries+=,libexif-dev,libdeflate-dev,libjansson-dev
    # The compilers' own root is also the sysroot for x86-64. It has no libtiff or GStreamer.
    architecture=amd64 unpack_debian "$sdks/x86_64" bullseye \
        "$libraries,gcc-9,gcc-10,gcc-9-aarch64-linux-gnu,gcc-10-aarch64-linux-gnu"
    unpack_debian "$sdks/aarch64" bullseye "$libraries,libtiff-dev" \
        "libglib2.0-0,libglib2.0-dev,libgstreamer1.0-0,libgstreamer1.0-dev,\
libgstreamer-plugins-base1.0-0,libgstreamer-plugins-base1.0-dev"
}

# A vendor's cross compiler has no C library but its sysroot's.
remove_cross_libc() {
    rm -rf "$sdks"/x86_64/usr/aarch64-linux-gnu/{include,lib}
}

use_old_kernel_headers() {
    local headers=$sdks/aarch64/usr/include
    rm -rf "$headers"/{linux,asm,asm-generic,aarch64-linux-gnu/asm}
    cp -r "$sdks"/conda/aarch64-conda-linux-gnu/sysroot/usr/include/{linux,asm,asm-generic} "$headers"
}

# Debian 11's assemblers and linkers need their own libraries, but must keep this machine's glibc.
gather_tool_libraries() {
    mkdir -p "$sdks/tool-libraries"
    ln -sfr -t "$sdks/tool-libraries" \
        "$sdks"/x86_64/usr/lib/x86_64-linux-gnu/lib{bfd,opcodes,ctf,isl,mpc,mpfr}*.so*
}

make_sdks() {
    fetch_old_tools
    unpack_sdks
    remove_cross_libc
    use_old_kernel_headers
    gather_tool_libraries
}
