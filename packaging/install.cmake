# What `make install` and `make deb` hold. It works under any prefix, and can be moved.

set(top ${FRAGLAB_SOURCE_DIR})
# Not "install": with build/ on the PATH, make would take that directory for the program.
set(generated ${PROJECT_BINARY_DIR}/packaged)
file(MAKE_DIRECTORY ${generated}/bin ${generated}/lib)
file(CREATE_LINK ../lib/fraglab/fraglab ${generated}/bin/fraglab SYMBOLIC)
file(CREATE_LINK ../../share/fraglab ${generated}/lib/fraglab-data SYMBOLIC)
add_custom_command(OUTPUT ${generated}/fraglab.1 DEPENDS fraglab
  COMMAND fraglab man > ${generated}/fraglab.1)
add_custom_target(man ALL DEPENDS ${generated}/fraglab.1)

# Whatever the umask of the checkout or of the installer.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
  GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS fraglab fraglab-agent DESTINATION lib/fraglab)
install(DIRECTORY ${generated}/bin/ DESTINATION bin)
install(DIRECTORY ${generated}/lib/ DESTINATION lib/fraglab)
install(FILES ${top}/Kbuild DESTINATION share/fraglab)
install(DIRECTORY ${top}/kunit ${top}/module ${top}/patches ${top}/qemu ${top}/selftests
  DESTINATION share/fraglab)
file(GLOB selftests CONFIGURE_DEPENDS ${top}/selftests/*.sh)
list(FILTER selftests EXCLUDE REGEX "_lib.sh$")
install(PROGRAMS ${selftests} DESTINATION share/fraglab/selftests)
install(PROGRAMS ${top}/scripts/packages ${top}/scripts/setup ${top}/scripts/slurm-nightly
  ${top}/scripts/source DESTINATION share/fraglab/scripts)
install(FILES ${top}/scripts/debian.bash DESTINATION share/fraglab/scripts)
install(FILES ${generated}/fraglab.1 DESTINATION share/man/man1)
install(FILES ${top}/packaging/fraglab.bash DESTINATION share/bash-completion/completions
  RENAME fraglab)
install(FILES ${top}/README.md ${top}/ARCHITECTURE.md ${top}/CHANGELOG.md
  ${top}/CONTRIBUTING.md ${top}/COPYING
  DESTINATION share/doc/fraglab)
install(DIRECTORY ${top}/docs ${top}/systemd DESTINATION share/doc/fraglab)

execute_process(COMMAND ${top}/scripts/setup --list run OUTPUT_VARIABLE needed
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${top}/scripts/setup)
string(REPLACE "\n" ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${needed}")
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fraglab developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "find NFS data that is lost when memory is fragmented")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Builds a stock and a patched Linux kernel, stress-writes NFS over IPoIB
between two QEMU guests, and checks the file on the server.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)
