# Also a project of its own, which finds an installed Blockwise.
cmake_minimum_required(VERSION 4.4)
project(BlockwiseFromFortran LANGUAGES Fortran)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Blockwise REQUIRED)
endif()

add_executable(from_fortran from_fortran.f90)
target_link_libraries(from_fortran PRIVATE Blockwise::fortran)
