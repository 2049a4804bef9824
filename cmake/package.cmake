# `cmake --install`, and a .deb from `cpack`.

include(GNUInstallDirs)
install(TARGETS fdsolve)
install(DIRECTORY cases DESTINATION ${CMAKE_INSTALL_DATADIR}/fdsolve)
install(FILES postprocess/view.py DESTINATION ${CMAKE_INSTALL_DATADIR}/fdsolve)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fdsolve project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Solves 3D heat conduction and diffusion")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
