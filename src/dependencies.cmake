# Finds what the build needs, where the toolchain file and CMAKE_PREFIX_PATH say, and names all that
# is missing in one message. pkg-config is not used: an SDK may lack it, or the files of all that
# its libraries depend on.
#
# Gives borrowed_headers, has_tiff, has_gstreamer, and the targets edgepipe_codecs and
# edgepipe_gstreamer.
find_package(Threads REQUIRED)
set(missing "")
set(missing_packages "")

macro(note_missing what package)
    string(APPEND missing "  ${what}\n")
    string(APPEND missing_packages " ${package}")
endmacro()

# borrow_headers(VARIABLE HEADER PACKAGE): for headers with no library, which suit any target. So
# this machine's serve if the SDK has none, through a link that leaves its other headers unseen.
set(borrowed_headers ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
file(MAKE_DIRECTORY ${borrowed_headers})
macro(borrow_headers variable header package)
    find_path(${variable} ${header} PATHS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}
        CMAKE_FIND_ROOT_PATH_BOTH)
    if(${variable})
        string(REGEX MATCH "^[^/]+" entry ${header})
        file(CREATE_LINK ${${variable}}/${entry} ${borrowed_headers}/${entry} SYMBOLIC)
    else()
        note_missing(${header} ${package})
    endif()
endmacro()

# add_if_found(TARGET [STATIC] HEADERS FILE... LIBRARIES NAME... [SUBFOLDERS NAME...])
# Gives TARGET all of them or none, and sets `absent` to the files that were not found.
function(add_if_found target)
    cmake_parse_arguments(PARSE_ARGV 1 wanted STATIC "" "HEADERS;LIBRARIES;SUBFOLDERS")
    foreach(list absent libraries library_folders header_folders)
        set(${list} "")
    endforeach()
    foreach(name IN LISTS wanted_LIBRARIES)
        set(file lib${name})
        if(wanted_STATIC)
            set(name lib${name}.a)
            set(file ${name})
        endif()
        string(MAKE_C_IDENTIFIER EDGEPIPE_${file} path)
        find_library(${path} ${name} PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
        if(${path})
            get_filename_component(folder ${${path}} DIRECTORY)
            list(APPEND libraries ${${path}})
            list(APPEND library_folders ${folder})
        else()
            list(APPEND absent ${file})
        endif()
    endforeach()
    foreach(header IN LISTS wanted_HEADERS)
        string(MAKE_C_IDENTIFIER EDGEPIPE_${header} folder)
        # GLib keeps a header beside its library.
        find_path(${folder} ${header} PATH_SUFFIXES ${wanted_SUBFOLDERS}
            PATHS ${library_folders} ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
        if(${folder})
            list(APPEND header_folders ${${folder}})
        else()
            list(APPEND absent ${header})
        endif()
    endforeach()
    if(NOT absent)
        target_include_directories(${target} SYSTEM INTERFACE ${header_folders})
        target_link_libraries(${target} INTERFACE ${libraries})
        # A cross linker must be told where the libraries' own dependencies are.
        list(TRANSFORM library_folders PREPEND -Wl,-rpath-link,)
        target_link_options(${target} INTERFACE ${library_folders})
    endif()
    list(JOIN absent ", " absent)
    set(absent "${absent}" PARENT_SCOPE)
endfunction()

macro(require_codec package library)
    add_if_found(edgepipe_codecs ${linkage} LIBRARIES ${library} HEADERS ${ARGN})
    if(absent)
        note_missing("${absent} (for the command)" ${package})
    endif()
endmacro()

# OpenCL is loaded at run time, and xxHash is compiled in.
borrow_headers(OPENCL_INCLUDE_DIR CL/cl.h opencl-c-headers)
borrow_headers(XXHASH_INCLUDE_DIR xxhash.h libxxhash-dev)

set(has_tiff OFF)
if(EDGEPIPE_COMMAND)
    add_library(edgepipe_codecs INTERFACE)
    set(linkage "")
    if(EDGEPIPE_STATIC_CODECS)
        set(linkage STATIC)
    endif()
    # A static library comes before those that it uses.
    if(EDGEPIPE_TIFF)
        add_if_found(edgepipe_codecs ${linkage} LIBRARIES tiff HEADERS tiffio.h tiffconf.h)
        if(absent)
            message(STATUS "TIFF is left out, for want of ${absent} (Debian's libtiff-dev)")
        else()
            set(has_tiff ON)
        endif()
    endif()
    require_codec(libpng-dev png png.h)
    require_codec(libjpeg-dev jpeg jpeglib.h jconfig.h)
    require_codec(libexif-dev exif libexif/exif-data.h)
    require_codec(libdeflate-dev deflate libdeflate.h)
    require_codec(libjansson-dev jansson jansson.h)
    require_codec(zlib1g-dev z zlib.h)

    # Outputs record XXH3 sums, which were different before 0.8.
    if(XXHASH_INCLUDE_DIR)
        file(STRINGS ${XXHASH_INCLUDE_DIR}/xxhash.h old REGEX "define XXH_VERSION_MINOR +[0-7]$")
        if(old)
            note_missing("xxhash.h 0.8 or later, in XXHASH_INCLUDE_DIR (for the command)"
                libxxhash-dev)
        endif()
    endif()
endif()

set(has_gstreamer OFF)
if(EDGEPIPE_GSTREAMER)
    add_library(edgepipe_gstreamer INTERFACE)
    add_if_found(edgepipe_gstreamer
        LIBRARIES gstreamer-1.0 gstbase-1.0 gstvideo-1.0 gstallocators-1.0 gobject-2.0 glib-2.0
        HEADERS gst/gst.h gst/video/video.h glib.h glibconfig.h
        SUBFOLDERS gstreamer-1.0 glib-2.0 glib-2.0/include)
    if(absent)
        message(STATUS "The GStreamer element is left out, for want of ${absent} "
            "(Debian's libgstreamer-plugins-base1.0-dev)")
    else()
        set(has_gstreamer ON)
    endif()
endif()

if(missing)
    message(FATAL_ERROR "edgepipe needs these, which were not found:\n${missing}"
        "On Debian or Ubuntu:\n  apt-get install${missing_packages}\n"
        "With an SDK, add them to it, or name the folder that has them in CMAKE_PREFIX_PATH (and "
        "in CMAKE_FIND_ROOT_PATH if it is outside the sysroot). -DEDGEPIPE_COMMAND=OFF builds the "
        "library alone.")
endif()
