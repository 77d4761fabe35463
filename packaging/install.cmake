include(CMakePackageConfigHelpers)

install(TARGETS edgepipe edgepipe_static EXPORT edgepipe)
install(FILES src/include/edgepipe.h TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/edgepipe)
install(EXPORT edgepipe NAMESPACE edgepipe:: FILE edgepipe-targets.cmake
    DESTINATION ${package_folder})
write_basic_package_version_file(edgepipe-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES packaging/edgepipe-config.cmake ${PROJECT_BINARY_DIR}/edgepipe-config-version.cmake
    DESTINATION ${package_folder})

# The prefix is found from the file's own place, so that a package works wherever it is unpacked.
file(RELATIVE_PATH way_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(packaging/edgepipe.pc.in edgepipe.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/edgepipe.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET gstedgepipe)
    # Debian's GStreamer looks in the architecture's folder, whatever CMAKE_INSTALL_LIBDIR is.
    set(plugins ${CMAKE_INSTALL_LIBDIR}/gstreamer-1.0)
    if(CMAKE_LIBRARY_ARCHITECTURE)
        set(plugins lib/${CMAKE_LIBRARY_ARCHITECTURE}/gstreamer-1.0)
    endif()
    set(EDGEPIPE_PLUGIN_DIR ${plugins} CACHE STRING "The GStreamer plug-in's folder, in the prefix")
    get_filename_component(plugins ${EDGEPIPE_PLUGIN_DIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH way_to_library ${plugins} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(gstedgepipe PROPERTIES INSTALL_RPATH $ORIGIN/${way_to_library})
    install(TARGETS gstedgepipe DESTINATION ${EDGEPIPE_PLUGIN_DIR})
endif()

install(DIRECTORY binaries DESTINATION ${CMAKE_INSTALL_DATADIR}/edgepipe
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
if(NOT EDGEPIPE_COMMAND)
    return()
endif()
install(TARGETS edgepipe_command)
install(FILES packaging/edgepipe.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME edgepipe
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

if(NOT EDGEPIPE_BOARD)
    set(EDGEPIPE_BOARD ${CMAKE_SYSTEM_PROCESSOR})
endif()
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME edgepipe-${PROJECT_VERSION}-${EDGEPIPE_BOARD})
set(CPACK_STRIP_FILES ON)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

if(EDGEPIPE_STATIC_CODECS)
    find_file(EDGEPIPE_GLIBC_FEATURES features.h)
    file(STRINGS ${EDGEPIPE_GLIBC_FEATURES} linked_glibc REGEX "^#define[ \t]+__GLIBC_MINOR__")
    string(REGEX REPLACE ".*[ \t]" "2." linked_glibc "${linked_glibc}")
    set(EDGEPIPE_GLIBC ${linked_glibc} CACHE STRING "The oldest glibc that the package must run on")
    add_custom_target(check_portable ALL
        COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF} -DSTRIP=${CMAKE_STRIP}
                -DGLIBC=${EDGEPIPE_GLIBC} -DCOMMAND_FILE=$<TARGET_FILE:edgepipe_command>
                -DLIBRARY_FILE=$<TARGET_FILE:edgepipe> -P ${CMAKE_CURRENT_LIST_DIR}/portable.cmake
        DEPENDS edgepipe_command edgepipe VERBATIM)
    include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/debian/package.cmake)
include(CPack)
