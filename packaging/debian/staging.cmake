# CPack 3.19 and later run this once the files are staged. It adds what only a .deb needs.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
set(documents ${share}/doc/edgepipe)

file(READ ${documents}/LICENSE licence)
file(WRITE ${documents}/copyright
    "${licence}\ndocs/licences.md names the libraries that are linked in, and their licences.\n")

set(ENV{LC_ALL} C)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${documents}/changelog "edgepipe (${CPACK_PACKAGE_VERSION}) stable; urgency=medium

  * See CHANGELOG.md.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
execute_process(COMMAND chmod 644 ${documents}/copyright ${documents}/changelog)
execute_process(COMMAND gzip -9n ${documents}/changelog ${share}/man/man1/edgepipe.1
    COMMAND_ERROR_IS_FATAL ANY)

if(CPACK_EDGEPIPE_OVERRIDES)
    configure_file(${CPACK_EDGEPIPE_OVERRIDES} ${share}/lintian/overrides/edgepipe COPYONLY)
    execute_process(COMMAND chmod -R u=rwX,go=rX ${share}/lintian)
endif()
