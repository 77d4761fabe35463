# Defines edgepipe::edgepipe (shared) and edgepipe::edgepipe_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/edgepipe-targets.cmake")
