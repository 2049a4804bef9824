find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(fdsolve-tests ${sources})
target_link_libraries(fdsolve-tests PRIVATE fdsolve_solver doctest::doctest)
