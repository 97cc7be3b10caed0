# Sets blockwise_backends, blockwise_device_backend and BLOCKWISE_ENABLE_<BACKEND>.

set(BLOCKWISE_BACKENDS "" CACHE STRING
    "Any of serial;openmp;cuda;hip. Empty means all that Kokkos has.")

if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Blockwise needs Kokkos 3.4 or later; ${Kokkos_DIR} is ${Kokkos_VERSION}.")
endif()

set(known serial openmp cuda hip)
string(TOLOWER "${Kokkos_DEVICES}" available)
list(FILTER available INCLUDE REGEX "^(serial|openmp|cuda|hip)$")
string(TOLOWER "${BLOCKWISE_BACKENDS}" blockwise_backends)
if(NOT blockwise_backends)
  set(blockwise_backends ${available})
endif()

foreach(backend IN LISTS blockwise_backends)
  string(TOUPPER ${backend} upper)
  if(NOT backend IN_LIST known)
    message(FATAL_ERROR "Blockwise has no back end '${backend}'. Choose from: ${known}.")
  elseif(NOT backend IN_LIST available)
    message(FATAL_ERROR
      "The ${backend} back end was asked for, but the Kokkos in ${Kokkos_DIR} has only: "
      "${Kokkos_DEVICES}. Set Kokkos_ROOT to one built with -DKokkos_ENABLE_${upper}=ON.")
  endif()
endforeach()

# Files are read and written on the host, so a GPU build keeps the host back ends too.
if(NOT blockwise_backends MATCHES "serial|openmp")
  list(FILTER available INCLUDE REGEX "serial|openmp")
  if(NOT available)
    message(FATAL_ERROR "Blockwise needs a Kokkos with Serial or OpenMP; the one in "
                        "${Kokkos_DIR} has only: ${Kokkos_DEVICES}.")
  endif()
  list(APPEND blockwise_backends ${available})
endif()

foreach(backend IN LISTS blockwise_backends)
  string(TOUPPER ${backend} upper)
  set(BLOCKWISE_ENABLE_${upper} ON)
endforeach()
set(blockwise_device_backend ${blockwise_backends})
list(FILTER blockwise_device_backend INCLUDE REGEX "cuda|hip")
message(STATUS "Blockwise back ends: ${blockwise_backends} (Kokkos ${Kokkos_VERSION})")

option(BLOCKWISE_EMULATE_64_LANES "For tests: pair CUDA warps into waves as wide as AMD's" OFF)
if(BLOCKWISE_EMULATE_64_LANES AND NOT BLOCKWISE_ENABLE_CUDA)
  message(FATAL_ERROR "BLOCKWISE_EMULATE_64_LANES needs the cuda back end.")
endif()

# The examples use Kokkos's default execution space, as users' programs do.
string(TOLOWER "${Kokkos_DEVICES}" unused)
list(FILTER unused INCLUDE REGEX "^(openmp|cuda|hip)$")
list(REMOVE_ITEM unused ${blockwise_backends})
if(unused)
  set(blockwise_serves_default OFF)
  message(STATUS "Kokkos also has ${unused}, so the examples are left out.")
else()
  set(blockwise_serves_default ON)
endif()

configure_file(cmake/config.hpp.in include/blockwise/config.hpp)
