#pragma once

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail {

/// Whether the memory is a GPU's own, or managed. Pinned host memory is not.
inline bool is_on_device([[maybe_unused]] const void* pointer) {
#if defined(BLOCKWISE_ENABLE_CUDA)
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    (void)cudaGetLastError(); // before CUDA 11, ordinary memory is an error
    return false;
  }
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
#elif defined(BLOCKWISE_ENABLE_HIP)
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) {
    (void)hipGetLastError(); // before ROCm 6, ordinary memory is an error
    return false;
  }
#if HIP_VERSION_MAJOR >= 6
  return attributes.type == hipMemoryTypeDevice || attributes.isManaged != 0;
#else
  return attributes.memoryType == hipMemoryTypeDevice || attributes.isManaged != 0;
#endif
#else
  return false;
#endif
}

} // namespace blockwise::detail
