find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(fdsolve-tests ${sources})
target_link_libraries(fdsolve-tests PRIVATE fdsolve_solver doctest::doctest)

# scripts/fuzz builds it, with Clang.
add_executable(fdsolve-fuzz EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(fdsolve-fuzz PRIVATE fdsolve_io)
target_link_options(fdsolve-fuzz PRIVATE -fsanitize=fuzzer)
