# Gives the targets lull::lull (shared), lull::static and lull::program.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/lullTargets.cmake)
