// The execution spaces that this build serves, and what differs between Kokkos versions.
#pragma once

#include <blockwise/config.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace blockwise::detail {

#if defined(BLOCKWISE_ENABLE_CUDA)
#define BLOCKWISE_ENABLE_DEVICE
using DeviceSpace = Kokkos::Cuda;
#elif defined(BLOCKWISE_ENABLE_HIP) && KOKKOS_VERSION < 40000
#define BLOCKWISE_ENABLE_DEVICE
using DeviceSpace = Kokkos::Experimental::HIP;
#elif defined(BLOCKWISE_ENABLE_HIP)
#define BLOCKWISE_ENABLE_DEVICE
using DeviceSpace = Kokkos::HIP;
#endif

#if defined(BLOCKWISE_ENABLE_DEVICE)
#define BLOCKWISE_ON_DEVICE(apply) apply(::blockwise::detail::DeviceSpace)
#else
#define BLOCKWISE_ON_DEVICE(apply)
#endif

#if defined(BLOCKWISE_ENABLE_OPENMP)
#define BLOCKWISE_ON_OPENMP(apply) apply(Kokkos::OpenMP)
#else
#define BLOCKWISE_ON_OPENMP(apply)
#endif

#if defined(BLOCKWISE_ENABLE_SERIAL)
#define BLOCKWISE_ON_SERIAL(apply) apply(Kokkos::Serial)
#else
#define BLOCKWISE_ON_SERIAL(apply)
#endif

/// Expands `apply(Space)` for each back end, the fastest first.
#define BLOCKWISE_FOR_EACH_SPACE(apply)                                                            \
  BLOCKWISE_ON_DEVICE(apply) BLOCKWISE_ON_OPENMP(apply) BLOCKWISE_ON_SERIAL(apply)

template <class First, class... Rest> struct SpaceList {
  using Fastest = First;
  template <class Space>
  static constexpr bool contains =
      (std::is_same_v<Space, First> || ... || std::is_same_v<Space, Rest>);
};

#define BLOCKWISE_LIST_ITEM(Space) Space,
using EnabledSpaces = SpaceList<BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_LIST_ITEM) void>;
#undef BLOCKWISE_LIST_ITEM

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

} // namespace blockwise::detail
