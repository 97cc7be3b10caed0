# Tests, examples and benchmarks use Kokkos Kernels. The library does not link it.
find_package(KokkosKernels QUIET)
if(KokkosKernels_FOUND)
  message(STATUS "Kokkos Kernels: found")
else()
  message(STATUS "Kokkos Kernels: absent")
endif()

function(blockwise_use_kokkos_kernels target)
  if(KokkosKernels_FOUND)
    target_link_libraries(${target} PRIVATE Kokkos::kokkoskernels)
    target_compile_definitions(${target} PRIVATE HAVE_KOKKOS_KERNELS)
  endif()
endfunction()
