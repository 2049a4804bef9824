find_package(CLI11 REQUIRED)

add_executable(fdsolve main.cpp check.cpp console.cpp init.cpp run.cpp)
target_compile_definitions(fdsolve PRIVATE FDSOLVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(fdsolve PRIVATE fdsolve_io CLI11::CLI11)
