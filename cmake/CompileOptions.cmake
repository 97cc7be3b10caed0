# Options for the project's own targets. None of them reaches a user's code.

function(blockwise_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
                         $<$<BOOL:${BLOCKWISE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Results must not depend on the flags that the library is built with.
function(blockwise_exact_arithmetic target)
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off)
endfunction()

function(blockwise_device_options target)
  if(BLOCKWISE_ENABLE_CUDA AND NOT Kokkos_CXX_COMPILER_ID STREQUAL "Clang")
    # Past a size, nvcc stops inlining Kokkos's driver into a kernel, whose arguments then go through
    # local memory. nvcc_wrapper does not know -Xcicc, so that travels in the argument before it.
    target_compile_options(${target} PRIVATE "--fmad=false -Xcicc -aggressive-inline")
  endif()
endfunction()

# Keeps a GPU compiler driver from treating the target's files as device code.
function(blockwise_host_only target)
  get_filename_component(driver ${CMAKE_CXX_COMPILER} NAME)
  if(driver MATCHES "nvcc_wrapper")
    target_compile_options(${target} PRIVATE --host-only)
  elseif(driver MATCHES "hipcc")
    target_compile_options(${target} PRIVATE "SHELL:-x c++")
  endif()
endfunction()
