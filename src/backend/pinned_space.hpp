#pragma once

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail {

/// Host memory that the device copies to and from while the host works on.
#if defined(BLOCKWISE_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif KOKKOS_VERSION < 40000
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#endif

} // namespace blockwise::detail
