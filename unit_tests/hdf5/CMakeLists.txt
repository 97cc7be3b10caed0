set(plugin_path HDF5_PLUGIN_PATH=$<TARGET_FILE_DIR:blockwise_hdf5>)

add_executable(hdf5_with_kokkos with_kokkos.cpp)
target_compile_definitions(hdf5_with_kokkos PRIVATE BLOCKWISE_TEST_SPACE=${space_${fastest}})
target_link_libraries(hdf5_with_kokkos PRIVATE test_main ${blockwise_hdf5_libraries})
set_target_properties(hdf5_with_kokkos PROPERTIES ENABLE_EXPORTS ON) # so that symbols could clash
add_dependencies(hdf5_with_kokkos blockwise_hdf5)
blockwise_warnings(hdf5_with_kokkos)
add_test(NAME hdf5.with_kokkos COMMAND hdf5_with_kokkos)
set_tests_properties(hdf5.with_kokkos PROPERTIES LABELS "${fastest};hdf5"
                     ENVIRONMENT "${plugin_path};OMP_PROC_BIND=false")

blockwise_find_python(BLOCKWISE_H5PY_PYTHON h5py "most of the HDF5 filter")
find_program(BLOCKWISE_H5REPACK h5repack HINTS ${HDF5_ROOT}/bin)
find_program(BLOCKWISE_H5DUMP h5dump HINTS ${HDF5_ROOT}/bin)
if(BLOCKWISE_H5PY_PYTHON AND BLOCKWISE_H5REPACK AND BLOCKWISE_H5DUMP AND BLOCKWISE_BUILD_COMMAND)
  add_test(NAME hdf5.tools
           COMMAND ${BLOCKWISE_H5PY_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment ${plugin_path} BLOCKWISE=$<TARGET_FILE:blockwise_command>
                  H5REPACK=${BLOCKWISE_H5REPACK} H5DUMP=${BLOCKWISE_H5DUMP})
  set_tests_properties(hdf5.tools PROPERTIES LABELS hdf5 ENVIRONMENT "${environment}"
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/unit_tests/cli)
else()
  message(WARNING "The HDF5 filter's main tests need h5py, h5repack, h5dump and the command.")
endif()
