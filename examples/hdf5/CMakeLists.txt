# Also a project of its own, which finds an installed Blockwise.
cmake_minimum_required(VERSION 3.25)
project(BlockwiseWithHdf5 LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Blockwise REQUIRED)
  find_package(HDF5 REQUIRED COMPONENTS C)
endif()

add_executable(write_hdf5 write_hdf5.c)
target_link_libraries(write_hdf5 PRIVATE Blockwise::hdf5 HDF5::HDF5 m)
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(write_hdf5 PRIVATE MPI::MPI_C)
endif()
