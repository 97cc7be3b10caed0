find_package(Catch2 3 REQUIRED)

set(space_serial Kokkos::Serial)
set(space_openmp Kokkos::OpenMP)
set(space_cuda blockwise::detail::DeviceSpace)
set(space_hip blockwise::detail::DeviceSpace)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC blockwise Catch2::Catch2)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

find_package(Boost 1.74 REQUIRED CONFIG)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
add_library(mpfr_reference STATIC erf/mpfr_error.cpp)
target_include_directories(mpfr_reference PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${MPFR_INCLUDE_DIR})
target_link_libraries(mpfr_reference PRIVATE blockwise_host Boost::headers ${MPFR_LIBRARY}
                                             ${GMP_LIBRARY})
blockwise_host_only(mpfr_reference)
blockwise_warnings(mpfr_reference)

# Serial tests the headers at the build's own optimisation, so OpenMP can take a quicker one.
function(blockwise_test_backend target backend)
  target_compile_definitions(${target} PRIVATE BLOCKWISE_TEST_SPACE=${space_${backend}})
  if(backend STREQUAL "openmp" AND "serial" IN_LIST blockwise_backends)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# A test of `part` runs the cases with that tag. Further arguments set its environment.
function(blockwise_add_test name backend part)
  add_test(NAME ${name} COMMAND blockwise_tests_${backend} "[${part}]")
  set_tests_properties(${name} PROPERTIES LABELS "${backend};${part}"
                                          ENVIRONMENT "OMP_PROC_BIND=false;${ARGN}")
endfunction()

set_source_files_properties(formats/version_1.cpp PROPERTIES COMPILE_DEFINITIONS
                            STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/formats/version_1/")

foreach(backend IN LISTS blockwise_backends)
  set(target blockwise_tests_${backend})
  add_executable(${target}
    compare/criteria.cpp
    compare/measures.cpp
    compress/bound.cpp
    compress/damage.cpp
    compress/lattice.cpp
    compress/plan.cpp
    compress/random_fields.cpp
    compress/same_bits.cpp
    compress/special_values.cpp
    erf/accuracy.cpp
    erf/views.cpp
    formats/version_1.cpp
    io/bad_files.cpp
    io/layouts.cpp
    random/sequence.cpp
    random/statistics.cpp
    snapshot/files.cpp
    snapshot/store.cpp
    sort/comparators.cpp
    sort/default_order.cpp
    sort/interface.cpp
    sort/key_types.cpp
    sparse/files.cpp
    sparse/histories.cpp
    sparse/inserts.cpp
    sparse/regions.cpp
    sparse/stencils.cpp
    sparse/table.cpp
    tools/conduct.cpp
    tools/out_of_memory.cpp
    wavelet/wavelet.cpp)
  blockwise_test_backend(${target} ${backend})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE test_main hwy::hwy mpfr_reference)
  blockwise_use_kokkos_kernels(${target})
  blockwise_warnings(${target})
  foreach(part wavelet compress erf random snapshot sort sparse compare io formats tools out_of_memory)
    if(backend STREQUAL "openmp")
      foreach(threads 2 5)
        blockwise_add_test(${part}.openmp.${threads} openmp ${part} OMP_NUM_THREADS=${threads})
      endforeach()
    else()
      blockwise_add_test(${part}.${backend} ${backend} ${part})
    endif()
  endforeach()
  if(backend STREQUAL blockwise_device_backend)
    target_sources(${target} PRIVATE backend/waves.cpp)
    blockwise_add_test(backend.${backend} ${backend} backend)
  endif()
  # Needs about 12 GB of memory: ctest -C Full
  add_test(NAME large.${backend} COMMAND ${target} "[large]" CONFIGURATIONS Full)
  set_tests_properties(large.${backend} PROPERTIES LABELS "${backend};compress;compare" RUN_SERIAL ON)
endforeach()

# Every float takes minutes on one core, so only the fastest back end checks them: ctest -C Full
set(fastest ${blockwise_backends})
list(SORT fastest) # cuda and hip, then openmp, then serial
list(GET fastest 0 fastest)
add_test(NAME erf.every_float COMMAND blockwise_tests_${fastest} "[every_float]" CONFIGURATIONS Full)
set_tests_properties(erf.every_float PROPERTIES LABELS "${fastest};erf" RUN_SERIAL ON)

add_test(NAME compress.many_fields COMMAND blockwise_tests_${fastest} "[many_fields]" CONFIGURATIONS Full)
set_tests_properties(compress.many_fields PROPERTIES LABELS "${fastest};compress")

include(python.cmake)
blockwise_find_python(BLOCKWISE_PYTHON "numpy, PIL" ".npy output and the command")
if(BLOCKWISE_PYTHON)
  blockwise_add_python_test(io.numpy io ${BLOCKWISE_PYTHON} io/test_numpy.py io/copy_npy.cpp)
endif()
blockwise_find_python(BLOCKWISE_VTK_PYTHON "numpy, vtkmodules.vtkIOXML" ".vtu output")
if(BLOCKWISE_VTK_PYTHON)
  blockwise_add_python_test(sparse.vtk sparse ${BLOCKWISE_VTK_PYTHON} sparse/test_vtk.py
                            sparse/write_vtk.cpp)
endif()
if(BLOCKWISE_PYTHON AND BLOCKWISE_BUILD_COMMAND)
  add_test(NAME cli COMMAND ${BLOCKWISE_PYTHON} -B -m unittest discover
                            -s ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli PROPERTIES LABELS cli
                                      ENVIRONMENT BLOCKWISE=$<TARGET_FILE:blockwise_command>)
  # Needs about 10 GB of disk: ctest -C Full
  add_test(NAME cli.large CONFIGURATIONS Full
           COMMAND ${BLOCKWISE_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/cli
                   -k larger_than_memory)
  set_tests_properties(cli.large PROPERTIES LABELS cli RUN_SERIAL ON
                       ENVIRONMENT "BLOCKWISE=$<TARGET_FILE:blockwise_command>;LARGE=1")
endif()

add_subdirectory(c_api)
add_subdirectory(fuzz)
if(blockwise_serves_default)
  add_subdirectory(manual)
endif()
if(BLOCKWISE_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()
if(BLOCKWISE_ENABLE_HDF5)
  add_subdirectory(hdf5)
endif()
if(BLOCKWISE_ENABLE_MPI)
  add_subdirectory(mpi)
endif()

# The package is moved after it is installed, which it must survive.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME package.install
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DPREFIX=${prefix}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/package/install.cmake)
set_tests_properties(package.install PROPERTIES LABELS package FIXTURES_SETUP installed)

function(blockwise_test_project name source)
  add_test(NAME package.${name}
           COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${source} installed_${name}
                   --build-generator ${CMAKE_GENERATOR}
                   --build-options --no-warn-unused-cli -DBlockwise_ROOT=${prefix}
                                   -DCatch2_DIR=${Catch2_DIR} -DKokkosKernels_DIR=${KokkosKernels_DIR}
                                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                   --test-command ${ARGN})
  set_tests_properties(package.${name} PROPERTIES LABELS package FIXTURES_REQUIRED installed
                                                  ENVIRONMENT OMP_PROC_BIND=false)
endfunction()
if(blockwise_serves_default)
  blockwise_test_project(headers ${CMAKE_CURRENT_SOURCE_DIR}/package quick_start)
  blockwise_test_project(examples ${PROJECT_SOURCE_DIR}/examples
                         ${CMAKE_CTEST_COMMAND} --output-on-failure --no-tests=error)
endif()
if(BLOCKWISE_BUILD_COMMAND)
  add_test(NAME package.command COMMAND ${prefix}/${CMAKE_INSTALL_BINDIR}/blockwise --version)
  set_tests_properties(package.command PROPERTIES LABELS package FIXTURES_REQUIRED installed
                       PASS_REGULAR_EXPRESSION "^blockwise ${PROJECT_VERSION}.*back ends: [a-z]")
endif()
