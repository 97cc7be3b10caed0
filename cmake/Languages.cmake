# nvcc 13 and Debian's hipcc stop at C++20, and nvcc takes no GCC past 15. So the code keeps to
# C++20, and a build for a GPU may use an older GCC.
if(Kokkos_DEVICES MATCHES "CUDA|HIP")
  set(standard 20)
  set(oldest_gcc 12)
else()
  set(standard 23)
  set(oldest_gcc 16)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "Blockwise needs GCC ${oldest_gcc} or later; ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}.")
endif()

if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD ${standard})
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and a scan would read every file twice
if(NOT DEFINED CMAKE_C_STANDARD)
  set(CMAKE_C_STANDARD 23)
endif()
set(CMAKE_C_EXTENSIONS OFF)
