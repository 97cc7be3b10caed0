find_package(benchmark REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

# The parts without Kokkos, which a GPU compiler need not see.
add_library(bench_host OBJECT report.cpp peers/host_peers.cpp peers/host_sampling.cpp
                              peers/nanovdb_grid.cpp peers/read_limit.cpp)
target_link_libraries(bench_host PUBLIC blockwise_host benchmark::benchmark
                                 PRIVATE CLI11::CLI11 hwy::hwy nlohmann_json::nlohmann_json)
target_include_directories(bench_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                             ${PROJECT_SOURCE_DIR}/unit_tests)
blockwise_host_only(bench_host)
blockwise_warnings(bench_host)

add_executable(blockwise_bench breadth.cpp compare.cpp compress.cpp erf.cpp io.cpp main.cpp random.cpp
                               ratio.cpp sizes.cpp snapshot.cpp sort/in_kernels.cpp sort/segments.cpp
                               sparse/grids.cpp sparse/inserts.cpp wavelet.cpp)
target_link_libraries(blockwise_bench PRIVATE blockwise bench_host hwy::hwy_contrib)
target_include_directories(blockwise_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
blockwise_use_kokkos_kernels(blockwise_bench)
blockwise_warnings(blockwise_bench)

# A peer is used if it is installed where CMake looks; add its prefix to CMAKE_PREFIX_PATH.
function(blockwise_use_peer target peer header)
  find_path(${peer}_INCLUDE_DIR ${header} PATH_SUFFIXES SZ3c cuda-compress)
  set(library "")
  if(ARGN)
    find_library(${peer}_LIBRARY ${ARGN})
    set(library ${${peer}_LIBRARY})
  endif()
  if(${peer}_INCLUDE_DIR AND NOT library MATCHES NOTFOUND)
    target_include_directories(${target} SYSTEM PRIVATE ${${peer}_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${library})
    target_compile_definitions(${target} PRIVATE HAVE_${peer})
    message(STATUS "Benchmark peer ${peer}: found")
  else()
    message(STATUS "Benchmark peer ${peer}: absent")
  endif()
endfunction()

blockwise_use_peer(bench_host BOOST_MATH boost/math/special_functions/erf.hpp)
blockwise_use_peer(bench_host CVXCOMPRESS Wavelet_Transform_Fast.hxx cvxcompress)
blockwise_use_peer(bench_host NANOVDB nanovdb/util/GridBuilder.h)
blockwise_use_peer(blockwise_bench NANOVDB nanovdb/util/GridBuilder.h)
blockwise_use_peer(bench_host SPERR SPERR_C_API.h SPERR)
blockwise_use_peer(bench_host SZ3 sz3c.h SZ3c)
blockwise_use_peer(bench_host ZFP zfp.h zfp)

add_library(bench_device_peers OBJECT peers/device_peers.cpp peers/device_sampling.cpp)
target_link_libraries(bench_device_peers PRIVATE blockwise bench_host)
target_link_libraries(blockwise_bench PRIVATE bench_device_peers)
if(BLOCKWISE_ENABLE_CUDA)
  target_sources(bench_device_peers PRIVATE peers/cub_sorts.cpp)
  blockwise_use_peer(bench_device_peers CURAND curand.h curand)
  blockwise_use_peer(bench_device_peers CUSZP cuSZp.h cuSZp)
  blockwise_use_peer(bench_device_peers CUDA_COMPRESS wavelet_slow.cuh)
endif()

add_subdirectory(languages)
if(BLOCKWISE_ENABLE_MPI)
  add_subdirectory(mpi)
endif()

# What scripts/inverse_erf/plot.py draws.
add_executable(erf_errors erf_errors.cpp)
target_link_libraries(erf_errors PRIVATE blockwise_host)
target_include_directories(erf_errors PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)
blockwise_host_only(erf_errors)
blockwise_warnings(erf_errors)

if(BLOCKWISE_BUILD_TESTS)
  add_test(NAME benchmarks COMMAND blockwise_bench --small)
  set_tests_properties(benchmarks PROPERTIES LABELS perf ENVIRONMENT OMP_PROC_BIND=false)
endif()
