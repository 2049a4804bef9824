find_package(CLI11 REQUIRED)

add_executable(fdsolve main.cpp check.cpp console.cpp init.cpp run.cpp thread_policy.cpp)
target_compile_definitions(fdsolve PRIVATE FDSOLVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(fdsolve PRIVATE fdsolve_io CLI11::CLI11)

# For thread_policy.cpp. The whole of it, or the shared library would serve what is not yet needed.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_link_options(fdsolve PRIVATE -Wl,--push-state,--whole-archive,-l:libgomp.a,--pop-state)
endif()
