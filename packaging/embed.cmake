# Run with -P: joins the files in SOURCES (separated by |) into the C array NAME in OUTPUT.
string(REPLACE "|" ";" sources "${SOURCES}")
set(text "")
foreach(source IN LISTS sources)
    get_filename_component(name "${source}" NAME)
    file(READ "${source}" contents)
    string(APPEND text "#line 1 \"${name}\"\n${contents}")
endforeach()
# string(HEX) needs CMake 3.18.
file(WRITE "${OUTPUT}.cl" "${text}")
file(READ "${OUTPUT}.cl" hex HEX)
file(REMOVE "${OUTPUT}.cl")
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "const char ${NAME}[] = {${bytes}0};\n")
