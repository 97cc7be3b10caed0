# Also a project of its own, which finds an installed Blockwise and runs each example as a test.
cmake_minimum_required(VERSION 4.4)
project(BlockwiseExamples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  find_package(Blockwise REQUIRED)
  find_package(KokkosKernels QUIET)
  include(mpi_test.cmake)
  enable_testing()
endif()

function(add_program name library)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  if(NOT PROJECT_IS_TOP_LEVEL)
    blockwise_warnings(${name})
  endif()
endfunction()

# Further arguments go to the example when it runs as a test.
function(add_example name part)
  add_program(${name} Blockwise::blockwise)
  add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example.${name} PROPERTIES LABELS "examples;${part}")
endfunction()

add_example(gray_scott sparse)
add_example(neighbour_lists sort)
add_example(quantile_table erf quantiles.npy)
add_example(quick_start compress)
add_example(reverse_time_migration snapshot image.png 120)
find_package(PNG 1.6 REQUIRED)
target_link_libraries(reverse_time_migration PRIVATE PNG::PNG)
add_example(round_trip compress --size 64)
if(KokkosKernels_FOUND)
  add_example(poisson sparse)
  target_link_libraries(poisson PRIVATE Kokkos::kokkoskernels)
endif()

if(TARGET Blockwise::mpi)
  add_program(gray_scott_mpi Blockwise::mpi)
  add_test(NAME example.gray_scott_mpi COMMAND ${CMAKE_COMMAND} -DSINGLE=$<TARGET_FILE:gray_scott>
           "-DLAUNCHER=${MPIEXEC_EXECUTABLE};${MPIEXEC_NUMPROC_FLAG}"
           "-DSHARED=${MPIEXEC_PREFLAGS};$<TARGET_FILE:gray_scott_mpi>;${MPIEXEC_POSTFLAGS}"
           -P ${CMAKE_CURRENT_SOURCE_DIR}/gray_scott_same_bits.cmake)
  set_tests_properties(example.gray_scott_mpi PROPERTIES LABELS "examples;mpi;sparse" TIMEOUT 600
                                                         ENVIRONMENT "${blockwise_mpi_environment}")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  if(BLOCKWISE_BUILD_TESTS AND BLOCKWISE_PYTHON)
    add_test(NAME example.quantile_table.values
             COMMAND ${BLOCKWISE_PYTHON} -B ${Blockwise_SOURCE_DIR}/unit_tests/erf/test_quantile_table.py)
    set_tests_properties(example.quantile_table.values PROPERTIES LABELS "examples;erf"
                         ENVIRONMENT QUANTILE_TABLE=$<TARGET_FILE:quantile_table>)
  endif()
  include(languages.cmake)
endif()
