cmake_minimum_required(VERSION 3.25)
project(
  Blockwise
  VERSION 0.1.0
  DESCRIPTION "Block-level algorithms for simulation codes, on Kokkos"
  LANGUAGES CXX)

option(BLOCKWISE_BUILD_COMMAND "Build the blockwise command" ON)
option(BLOCKWISE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(BLOCKWISE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BLOCKWISE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(BLOCKWISE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
find_package(Kokkos REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Languages.cmake)
include(cmake/Backends.cmake)
include(cmake/CompileOptions.cmake)

add_subdirectory(src)
if(BLOCKWISE_BUILD_TESTS OR BLOCKWISE_BUILD_EXAMPLES OR BLOCKWISE_BUILD_BENCHMARKS)
  include(cmake/KokkosKernels.cmake)
endif()
if(BLOCKWISE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
endif()
if(BLOCKWISE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BLOCKWISE_BUILD_BENCHMARKS)
  add_subdirectory(perf_tests)
endif()
include(cmake/Install.cmake)
