set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "HDF5 must be built for MPI. Debian has that as libhdf5-openmpi-dev.")
endif()
find_package(VTK 9 REQUIRED COMPONENTS CommonCore CommonMisc CommonDataModel CommonExecutionModel IOXML)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TIFF REQUIRED)
find_package(Threads REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)

find_file(CHART_JS NAMES chart.min.js chart.umd.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cases/*.yaml ${PROJECT_SOURCE_DIR}/cases/data/*
     report/*.js report/*.html)
list(FILTER embedded EXCLUDE REGEX "\\.out/")
set(pairs chart.js,${CHART_JS})
foreach(path ${embedded})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
  string(APPEND pairs ,${name},${path})
endforeach()
add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DFILES=${pairs} -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${CHART_JS} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(fdsolve_io STATIC ${sources} embedded.cpp)
target_include_directories(fdsolve_io SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS} PRIVATE ${NIFTI_INCLUDE_DIR})
target_link_libraries(fdsolve_io
  PUBLIC fdsolve_postprocess Threads::Threads
  PRIVATE ${HDF5_C_LIBRARIES} VTK::CommonCore VTK::CommonMisc VTK::CommonDataModel VTK::CommonExecutionModel VTK::IOXML ${YAML_CPP_LIBRARIES}
          nlohmann_json::nlohmann_json TIFF::TIFF ${XXHASH_LIBRARY} ${NIFTI_LIBRARY})
