# Each of these is built here, and by the tests once more against the installed package.
function(blockwise_language_example folder target warnings)
  add_subdirectory(${folder})
  cmake_language(CALL ${warnings} ${target})
  if(NOT BLOCKWISE_BUILD_TESTS)
    return()
  endif()
  add_test(NAME example.${folder} COMMAND ${target})
  set_tests_properties(example.${folder} PROPERTIES LABELS examples)
  set(options -DBlockwise_ROOT=${Blockwise_BINARY_DIR}/unit_tests/prefix --no-warn-unused-cli)
  foreach(name CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_Fortran_COMPILER HDF5_ROOT)
    if(${name})
      list(APPEND options -D${name}=${${name}})
    endif()
  endforeach()
  add_test(NAME package.${folder}
           COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
                   installed_${folder} --build-generator ${CMAKE_GENERATOR}
                   --build-options ${options} --test-command ${target})
  set_tests_properties(package.${folder} PROPERTIES LABELS package FIXTURES_REQUIRED installed)
endfunction()

blockwise_language_example(c from_c blockwise_warnings)
if(BLOCKWISE_ENABLE_FORTRAN)
  blockwise_language_example(fortran from_fortran blockwise_fortran_warnings)
endif()
if(BLOCKWISE_ENABLE_HDF5)
  blockwise_language_example(hdf5 write_hdf5 blockwise_warnings)
endif()
