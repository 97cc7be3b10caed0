add_library(blockwise_mpi
  checkpoint.cpp
  checkpoint_file.cpp
  communicator.cpp
  compare.cpp
  grid/courier.cpp
  grid/distribution.cpp
  grid/halo_exchange.cpp
  grid/halo_plan.cpp
  grid/partition.cpp
  grid/routing.cpp
  parallel_file.cpp)
add_library(Blockwise::mpi ALIAS blockwise_mpi)
target_link_libraries(blockwise_mpi PUBLIC blockwise MPI::MPI_CXX)
target_include_directories(blockwise_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(blockwise_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON)
blockwise_device_options(blockwise_mpi)
blockwise_exact_arithmetic(blockwise_mpi)
blockwise_warnings(blockwise_mpi)
