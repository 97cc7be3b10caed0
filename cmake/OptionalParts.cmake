# Turns BLOCKWISE_ENABLE_FORTRAN, BLOCKWISE_ENABLE_HDF5 and BLOCKWISE_ENABLE_MPI into ON or OFF.

set(BLOCKWISE_ENABLE_FORTRAN AUTO CACHE STRING "Build the Fortran module: ON, OFF or AUTO")
set(BLOCKWISE_ENABLE_HDF5 AUTO CACHE STRING "Build the HDF5 filter: ON, OFF or AUTO")
set(BLOCKWISE_ENABLE_MPI AUTO CACHE STRING "Build what works over MPI: ON, OFF or AUTO")

function(blockwise_settle option found needed)
  string(TOUPPER "${${option}}" asked)
  if(asked AND found)
    set(value ON)
  elseif(asked AND NOT asked STREQUAL "AUTO")
    message(FATAL_ERROR "${option} is ${${option}}, but ${needed} was not found.")
  else()
    set(value OFF)
  endif()
  set(${option} ${value} PARENT_SCOPE)
  message(STATUS "${option}: ${value}")
endfunction()

enable_language(C) # for the examples, and to find HDF5

if(BLOCKWISE_ENABLE_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    include(CheckSourceCompiles)
    check_source_compiles(Fortran "
      subroutine s(a)
        real :: a(..)
        select rank (a)
        end select
      end subroutine
      end" BLOCKWISE_FORTRAN_SELECTS_RANK SRC_EXT f90)
  else()
    unset(CMAKE_Fortran_COMPILER CACHE) # so that one installed later is found
  endif()
endif()
blockwise_settle(BLOCKWISE_ENABLE_FORTRAN "${BLOCKWISE_FORTRAN_SELECTS_RANK}"
                 "a Fortran 2018 compiler (set FC)")

if(BLOCKWISE_ENABLE_HDF5)
  find_package(HDF5 1.10 QUIET COMPONENTS C)
  set(blockwise_hdf5_includes ${HDF5_INCLUDE_DIRS})
  set(blockwise_hdf5_libraries HDF5::HDF5) # for tests and examples
  if(HDF5_FOUND AND HDF5_IS_PARALLEL) # its headers include mpi.h
    find_package(MPI QUIET COMPONENTS C)
    set(HDF5_FOUND ${MPI_C_FOUND})
    list(APPEND blockwise_hdf5_includes ${MPI_C_INCLUDE_DIRS})
    list(APPEND blockwise_hdf5_libraries MPI::MPI_C)
  endif()
endif()
blockwise_settle(BLOCKWISE_ENABLE_HDF5 "${HDF5_FOUND}"
                 "HDF5 1.10 or later (set HDF5_ROOT; a parallel one needs MPI too)")

if(BLOCKWISE_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
endif()
blockwise_settle(BLOCKWISE_ENABLE_MPI "${MPI_CXX_FOUND}" "MPI 3 or later (set MPI_HOME)")

function(blockwise_fortran_warnings target)
  set(flags -std=f2018 -Wall -Wextra -Wno-compare-reals
            $<$<BOOL:${BLOCKWISE_WARNINGS_AS_ERRORS}>:-Werror>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${flags}>")
endfunction()
