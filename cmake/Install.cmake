# `cmake --install` gives the command, and a package for find_package(pirkit).
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/pirkit")
install(TARGETS pirkit EXPORT pirkitTargets)
install(TARGETS pirkit-cli COMPONENT command)
install(FILES LICENSE TYPE DOC COMPONENT command)
install(DIRECTORY "${PROJECT_BINARY_DIR}/licenses" TYPE DOC OPTIONAL COMPONENT command)
install(DIRECTORY include/pirkit TYPE INCLUDE)
install(EXPORT pirkitTargets NAMESPACE pirkit:: DESTINATION "${package_dir}")

configure_package_config_file(cmake/pirkitConfig.cmake.in pirkitConfig.cmake
  INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(pirkitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/pirkitConfig.cmake"
              "${PROJECT_BINARY_DIR}/pirkitConfigVersion.cmake" DESTINATION "${package_dir}")
