add_executable(blockwise_mpi_bench checkpoint.cpp halos.cpp main.cpp)
target_link_libraries(blockwise_mpi_bench PRIVATE blockwise_mpi bench_host)
target_include_directories(blockwise_mpi_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
blockwise_warnings(blockwise_mpi_bench)

if(BLOCKWISE_BUILD_TESTS)
  blockwise_add_mpi_test(benchmarks.mpi perf 2 blockwise_mpi_bench --small)
endif()
