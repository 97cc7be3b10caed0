// Hints to the device compiler and the GPU. None changes a result.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>

namespace blockwise::detail {

/// Starts to bring the address into the last cache. It need not be valid.
BLOCKWISE_DEVICE void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// In a rare branch, keeps the compiler from computing it always and selecting the result.
BLOCKWISE_DEVICE void keep_branch() { asm volatile(""); }

} // namespace blockwise::detail
