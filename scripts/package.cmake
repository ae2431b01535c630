# The manual, the completions, and packages.

find_program(SCDOC scdoc)
find_program(GZIP gzip)
if(SCDOC AND GZIP)
  add_custom_command(OUTPUT cgbench.1.gz DEPENDS docs/cgbench.1.scd VERBATIM
                     COMMAND sh -c "\"$0\" < \"$1\" > cgbench.1 && \"$2\" -9nf cgbench.1" "${SCDOC}" "${PROJECT_SOURCE_DIR}/docs/cgbench.1.scd" "${GZIP}")
  add_custom_target(man_page ALL DEPENDS cgbench.1.gz)
  install(FILES "${PROJECT_BINARY_DIR}/cgbench.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()
install(FILES scripts/completions/cgbench.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME cgbench)
install(FILES scripts/completions/_cgbench DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" PATTERN "*.scd" EXCLUDE)

# The programs of the portable archive, which scripts/portable packs.
if(CGBENCH_PORTABLE)
  add_executable(launcher scripts/bundle/launcher.c)
  target_compile_definitions(launcher PRIVATE _GNU_SOURCE)
  target_link_options(launcher PRIVATE -static)
  add_executable(cgbench-bundled src/cli/main.c scripts/bundle/wrappers.c)
  add_executable(cgbench-http-bundled ${http_sources} scripts/bundle/wrappers.c)
  target_link_libraries(cgbench-http-bundled PRIVATE PkgConfig::CURL)
  foreach(program cgbench-bundled cgbench-http-bundled)
    target_link_libraries(${program} PRIVATE cgbench_core)
    target_link_options(${program} PRIVATE -Wl,--wrap=path_of_program,--wrap=iconv_open,--wrap=setlocale)
  endforeach()
endif()

# The project has no mailbox; whoever publishes a package sets their own.
set(CPACK_PACKAGE_CONTACT "The cgbench authors <cgbench@example.invalid>" CACHE STRING "The maintainer of the package")

# Debian policy wants a changelog in every package, and Go links statically.
string(TIMESTAMP today "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${PROJECT_BINARY_DIR}/changelog"
     "cgbench (${PROJECT_VERSION}) unstable; urgency=medium\n\n  * Version ${PROJECT_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${today}\n")
file(WRITE "${PROJECT_BINARY_DIR}/lintian" "cgbench: statically-linked-binary [usr/libexec/cgbench/cgbench-go-service]\n")
if(GZIP AND CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  execute_process(COMMAND "${GZIP}" -9nf changelog WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
  install(FILES "${PROJECT_BINARY_DIR}/changelog.gz" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
  install(FILES "${PROJECT_BINARY_DIR}/lintian" DESTINATION "${CMAKE_INSTALL_DATADIR}/lintian/overrides" RENAME cgbench)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION "Times a workload under cpuset, share and quota groups, alone and beside a noisy
neighbor, and tells which suits it on this host.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME "cgbench-${PROJECT_VERSION}")
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/build[^/]*/" "/[.]git/" "/cgbench-results/" "/__pycache__/")
include(CPack)
