#pragma once

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail {

/// Host memory that the device copies to and from while the host works on.
#if defined(BLOCKWISE_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif !defined(BLOCKWISE_ENABLE_HIP)
using PinnedSpace = Kokkos::HostSpace;
#elif KOKKOS_VERSION < 40000
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#endif

/// Host memory that the kernels of `Exec` can reach.
template <class Exec>
using ReachableHostSpace = std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, PinnedSpace>;

} // namespace blockwise::detail
