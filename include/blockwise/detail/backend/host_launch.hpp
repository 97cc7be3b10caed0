// What the Kokkos side of every part uses to label its work and call the host kernels.
#pragma once

#include <Kokkos_Core.hpp>

namespace blockwise::detail {

class ProfilingRegion {
public:
  explicit ProfilingRegion(const char* label) { Kokkos::Profiling::pushRegion(label); }
  ~ProfilingRegion() { Kokkos::Profiling::popRegion(); }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
};

/// Passes the kernel as an argument; constant memory would be shared between instances.
template <class Policy> auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Exec> auto index_range(const Exec& exec, std::int64_t count) {
  return light_weight(Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, count));
}

/// Calls `work(worker)` for each worker. The work is done when this returns.
template <class Exec, class Work>
void launch_workers(const char* label, const Exec& exec, int workers, const Work& work) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, workers).set_chunk_size(1), work);
}

} // namespace blockwise::detail
