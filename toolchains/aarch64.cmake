# Shared by every board. A board's file sets EDGEPIPE_BOARD and BOARD_CPU first.
#
#   EDGEPIPE_CROSS_COMPILER   a vendor SDK's gcc, instead of Debian's
#   EDGEPIPE_SYSROOT          its sysroot, instead of the one that scripts/sysroot.sh makes
#
# Both are environment variables, so that CMake's own test builds see them too.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
if(DEFINED ENV{EDGEPIPE_CROSS_COMPILER})
    set(CMAKE_C_COMPILER "$ENV{EDGEPIPE_CROSS_COMPILER}")
endif()
# edgepipe has no C++, but a program that uses it may.
string(REGEX REPLACE "gcc$" "g++" CMAKE_CXX_COMPILER "${CMAKE_C_COMPILER}")
get_filename_component(CMAKE_SYSROOT "${CMAKE_CURRENT_LIST_DIR}/../build/sysroot" ABSOLUTE)
if(DEFINED ENV{EDGEPIPE_SYSROOT})
    set(CMAKE_SYSROOT "$ENV{EDGEPIPE_SYSROOT}")
endif()

# Tuned for the board's cores, but plain ARMv8-A: the wrong board's package still runs.
set(CMAKE_C_FLAGS_INIT "-march=armv8-a -mtune=${BOARD_CPU}")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")

# Debian's cross compiler prefers its own, newer, glibc and libgcc_s to a sysroot's unless told.
set(multiarch aarch64-linux-gnu)
if(EXISTS "${CMAKE_SYSROOT}/usr/lib/${multiarch}")
    set(CMAKE_LIBRARY_ARCHITECTURE ${multiarch})
    set(glibc_headers "-isystem =/usr/include/${multiarch} -isystem =/usr/include")
    string(APPEND CMAKE_C_FLAGS_INIT " ${glibc_headers}")
    foreach(kind EXE SHARED MODULE)
        set(CMAKE_${kind}_LINKER_FLAGS_INIT
            "\"-B${CMAKE_SYSROOT}/usr/lib/${multiarch}\" -L=/lib/${multiarch}")
    endforeach()
    # The same goes for libstdc++, whose headers and library must also match.
    file(GLOB cxx_version RELATIVE "${CMAKE_SYSROOT}/usr/include/${multiarch}/c++"
        "${CMAKE_SYSROOT}/usr/include/${multiarch}/c++/*")
    if(cxx_version)
        list(GET cxx_version -1 cxx_version)
        string(APPEND CMAKE_CXX_FLAGS_INIT " -nostdinc++ -isystem =/usr/include/c++/${cxx_version}"
            " -isystem =/usr/include/${multiarch}/c++/${cxx_version} ${glibc_headers}"
            " -L=/usr/lib/gcc/${multiarch}/${cxx_version}")
    endif()
endif()

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
