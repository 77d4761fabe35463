# The .deb's control files. staging.cmake adds what Debian wants among the installed files.
# The project has no address, and Debian wants the form of one.
set(CPACK_PACKAGE_CONTACT "The edgepipe authors <nobody@edgepipe.invalid>"
    CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "A library and command that turn images and video into edge maps,
through OpenCL or on the CPU.")
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
if(CMAKE_CROSSCOMPILING)
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
if(EDGEPIPE_STATIC_CODECS)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${EDGEPIPE_GLIBC})")
    set(CPACK_EDGEPIPE_OVERRIDES ${CMAKE_CURRENT_LIST_DIR}/lintian-overrides)
else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

set(control ${PROJECT_BINARY_DIR}/debian)
get_target_property(soversion edgepipe SOVERSION)
file(WRITE ${control}/shlibs "libedgepipe ${soversion} edgepipe (>= ${PROJECT_VERSION})\n")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/staging.cmake)
