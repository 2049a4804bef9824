file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fdsolve_postprocess STATIC ${sources})
target_link_libraries(fdsolve_postprocess PUBLIC fdsolve_solver)
