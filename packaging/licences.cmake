# What a package must carry for the libraries inside its command. docs/licences.md explains it.
set(licences ${CMAKE_INSTALL_DOCDIR}/licences)
foreach(package libpng-dev libjpeg62-turbo-dev libtiff-dev libexif-dev libdeflate-dev
        libjansson-dev zlib1g-dev libxxhash-dev)
    set(notice ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright)
    if(EXISTS ${notice})
        get_filename_component(notice ${notice} REALPATH)
        install(FILES ${notice} DESTINATION ${licences} RENAME ${package})
    else()
        list(APPEND missing "the notice of ${package}")
    endif()
endforeach()

set(libexif ${CMAKE_SYSROOT}/usr/src/libexif)
set(relink ${CMAKE_INSTALL_DATADIR}/edgepipe/relink)
file(GLOB libexif_source ${libexif}/libexif_*)
if(libexif_source)
    install(FILES ${libexif}/COPYING DESTINATION ${licences} RENAME LGPL-2.1)
    install(FILES ${libexif_source} DESTINATION ${relink})
else()
    list(APPEND missing "libexif's source and the LGPL's text")
endif()
if(missing)
    list(JOIN missing ", " missing)
    message(WARNING "Before you pass the package on, add what the sysroot lacks: ${missing}")
endif()

# The whole command but for libexif and glibc, so that a user can link it with another libexif.
get_target_property(other_codecs edgepipe_codecs INTERFACE_LINK_LIBRARIES)
list(FILTER other_codecs EXCLUDE REGEX "libexif\\.a$")
add_custom_command(OUTPUT edgepipe.o
    COMMAND ${CMAKE_C_COMPILER} --sysroot=${CMAKE_SYSROOT}/ -r -nostdlib -o edgepipe.o
            -Wl,--gc-sections,--undefined=main,--strip-debug
            $<TARGET_OBJECTS:edgepipe_command_objects> $<TARGET_FILE:edgepipe_image>
            $<TARGET_FILE:edgepipe_inspect> $<TARGET_FILE:edgepipe_static> ${other_codecs}
    DEPENDS edgepipe_command COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(relinkable_command ALL DEPENDS edgepipe.o)
install(FILES ${PROJECT_BINARY_DIR}/edgepipe.o DESTINATION ${relink})
