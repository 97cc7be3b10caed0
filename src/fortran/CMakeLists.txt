set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/blockwise/fortran)

add_library(blockwise_fortran blockwise.f90 c_interface.f90 common.f90)
set_source_files_properties(blockwise.f90 PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/fields.fi)
add_library(Blockwise::fortran ALIAS blockwise_fortran)
target_link_libraries(blockwise_fortran PRIVATE blockwise)
target_include_directories(blockwise_fortran PUBLIC
  $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed_modules}>)
set_target_properties(blockwise_fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
set_property(TARGET blockwise_fortran APPEND PROPERTY INSTALL_RPATH $ORIGIN)
blockwise_fortran_warnings(blockwise_fortran)

install(TARGETS blockwise_fortran EXPORT BlockwiseTargets)
install(DIRECTORY ${modules}/ DESTINATION ${installed_modules})
