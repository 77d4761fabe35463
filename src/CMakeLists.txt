include(dependencies.cmake)

# What all of the project's own code is compiled with.
add_library(edgepipe_settings INTERFACE)
target_include_directories(edgepipe_settings INTERFACE . include)
target_include_directories(edgepipe_settings SYSTEM INTERFACE ${borrowed_headers})
target_compile_definitions(edgepipe_settings INTERFACE
    _GNU_SOURCE _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=120 EP_VERSION="${PROJECT_VERSION}")
target_compile_options(edgepipe_settings INTERFACE
    -Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat
    -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections
    $<$<BOOL:${EDGEPIPE_WERROR}>:-Werror>)
# GCC 9 and 10 also warn of conversions that lose nothing.
if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
    target_compile_options(edgepipe_settings INTERFACE -Wconversion)
endif()

function(embed_kernels name)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/kernels/ OUTPUT_VARIABLE sources)
    list(JOIN sources "|" joined)
    add_custom_command(OUTPUT ${name}.c
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c -DSOURCES=${joined}
                -P ${PROJECT_SOURCE_DIR}/packaging/embed.cmake
        DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/packaging/embed.cmake VERBATIM)
endfunction()
embed_kernels(ep_filter_source lanes.cl border.cl neighbourhood.cl blur.cl edges.cl fused.cl
    two_pass.cl canny.cl sharpness.cl channels.cl to_grey.cl)

file(GLOB library_sources CONFIGURE_DEPENDS
    base/*.c board/*.c cpu/*.c filter/*.c opencl/*.c options/*.c pipeline/*.c)
# The compiler is asked, as in cpu/rows.c: a 64-bit kernel may run a 32-bit system.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" EDGEPIPE_IS_X86_64)
check_symbol_exists(__aarch64__ "" EDGEPIPE_IS_AARCH64)
if(EDGEPIPE_IS_X86_64)
    file(GLOB vector_sources CONFIGURE_DEPENDS cpu/avx2/*.c)
    set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS -mavx2)
    list(APPEND vector_sources cpu/avx512/default_filter.c)
    set_source_files_properties(cpu/avx512/default_filter.c PROPERTIES COMPILE_OPTIONS -mavx512bw)
elseif(EDGEPIPE_IS_AARCH64)
    file(GLOB vector_sources CONFIGURE_DEPENDS cpu/neon/*.c)
endif()

add_library(edgepipe_objects OBJECT ${library_sources} ${vector_sources} ep_filter_source.c)
target_link_libraries(edgepipe_objects PRIVATE edgepipe_settings)

add_library(edgepipe SHARED $<TARGET_OBJECTS:edgepipe_objects>)
add_library(edgepipe_static STATIC $<TARGET_OBJECTS:edgepipe_objects>)
foreach(library edgepipe edgepipe_static)
    add_library(edgepipe::${library} ALIAS ${library})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME edgepipe)
    target_include_directories(${library} PUBLIC
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PRIVATE m ${CMAKE_DL_LIBS} Threads::Threads)
endforeach()
# Until 1.0, each minor version may lay its structs out anew.
set_target_properties(edgepipe PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# A thread that was left in a hung driver may still return into the library's code.
target_link_options(edgepipe PRIVATE LINKER:--gc-sections LINKER:-z,nodelete)

if(has_gstreamer)
    add_subdirectory(gstreamer)
endif()

embed_kernels(ep_textbook_source textbook.cl)
file(GLOB inspect_sources CONFIGURE_DEPENDS inspect/*.c)
add_library(edgepipe_inspect STATIC EXCLUDE_FROM_ALL ${inspect_sources} ep_textbook_source.c)
target_link_libraries(edgepipe_inspect PUBLIC edgepipe_settings edgepipe_static)

if(NOT EDGEPIPE_COMMAND)
    return()
endif()

file(GLOB image_sources CONFIGURE_DEPENDS image/*.c)
if(has_tiff)
    list(FILTER image_sources EXCLUDE REGEX "/no_tiff\\.c$")
else()
    list(FILTER image_sources EXCLUDE REGEX "/tiff_[a-z]+\\.c$")
endif()
if(EDGEPIPE_IS_X86_64)
    list(APPEND image_sources image/avx2/wide_hash.c)
    set_source_files_properties(image/avx2/wide_hash.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
add_library(edgepipe_image STATIC ${image_sources})
target_link_libraries(edgepipe_image PUBLIC edgepipe_settings edgepipe_static edgepipe_codecs m)

# An object library, so that the tests can link the same code with allocations that fail.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
add_library(edgepipe_command_objects OBJECT ${command_sources})
target_link_libraries(edgepipe_command_objects PUBLIC edgepipe_image edgepipe_inspect rt)

add_executable(edgepipe_command)
target_link_libraries(edgepipe_command PRIVATE edgepipe_command_objects)
target_link_options(edgepipe_command PRIVATE LINKER:--gc-sections)
set_target_properties(edgepipe_command PROPERTIES OUTPUT_NAME edgepipe)
