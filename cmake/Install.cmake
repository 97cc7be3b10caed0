include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Blockwise)

set(libraries blockwise blockwise_host)
if(BLOCKWISE_ENABLE_MPI)
  list(APPEND libraries blockwise_mpi)
endif()

install(TARGETS ${libraries} EXPORT BlockwiseTargets)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
install(EXPORT BlockwiseTargets NAMESPACE Blockwise:: DESTINATION ${package_dir})
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# An install finds its own libraries wherever it is moved, and others where they were at build time.
function(blockwise_find_libraries target folder)
  file(RELATIVE_PATH way ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${way})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
foreach(target IN LISTS libraries)
  blockwise_find_libraries(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endforeach()
if(BLOCKWISE_BUILD_COMMAND)
  blockwise_find_libraries(blockwise_command ${CMAKE_INSTALL_FULL_BINDIR})
  install(TARGETS blockwise_command)
endif()

configure_package_config_file(cmake/BlockwiseConfig.cmake.in BlockwiseConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(BlockwiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/BlockwiseConfig.cmake
              ${PROJECT_BINARY_DIR}/BlockwiseConfigVersion.cmake DESTINATION ${package_dir})
