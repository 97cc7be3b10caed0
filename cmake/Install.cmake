include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Blockwise)

install(TARGETS blockwise blockwise_host EXPORT BlockwiseTargets)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
install(EXPORT BlockwiseTargets NAMESPACE Blockwise:: DESTINATION ${package_dir})
if(BLOCKWISE_BUILD_COMMAND)
  install(TARGETS blockwise_command)
endif()

configure_package_config_file(cmake/BlockwiseConfig.cmake.in BlockwiseConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(BlockwiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/BlockwiseConfig.cmake
              ${PROJECT_BINARY_DIR}/BlockwiseConfigVersion.cmake DESTINATION ${package_dir})
