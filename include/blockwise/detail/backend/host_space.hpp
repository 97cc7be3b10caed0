#pragma once

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail {

/// Kokkos's own default may be one that Blockwise was not built for.
#if defined(BLOCKWISE_ENABLE_OPENMP)
using FastestHost = Kokkos::OpenMP;
#else
using FastestHost = Kokkos::Serial;
#endif

} // namespace blockwise::detail
