// A reduction on the GPU. It works in memory that Kokkos keeps with the instance, so a call
// allocates nothing.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>

namespace blockwise::detail {

template <class Kernel> struct ReduceFunctor {
  using value_type = typename Kernel::Result;
  Kernel kernel;

  KOKKOS_FUNCTION void init(value_type& result) const { result = value_type(); }
  KOKKOS_FUNCTION void join(value_type& result, const value_type& other) const {
    result.add(other);
  }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& result, const volatile value_type& other) const {
    join(const_cast<value_type&>(result), const_cast<const value_type&>(other));
  }
#endif

  /// Meanwhile the result lies in team storage, where it takes none of the kernel's registers.
  BLOCKWISE_DEVICE void operator()(const Kokkos::TeamPolicy<DeviceSpace>::member_type& member,
                                   value_type& result) const {
    struct Results {
      alignas(value_type) char bytes[Kernel::team_size][sizeof(value_type)];
    };
    auto& own = *new (team_storage<Results>().bytes[member.team_rank()]) value_type(result);
    kernel(member.league_rank() * Kernel::team_size + member.team_rank(), own);
    result = own;
  }
};

/// Runs `kernel(thread, result)` in every thread of `teams` teams, and returns what `Result::add`
/// makes of their results. The kernel states its sizes as for `launch_teams`. Fences.
template <class Kernel>
typename Kernel::Result reduce_teams(const char* label, const DeviceSpace& exec, int teams,
                                     const Kernel& kernel) {
  typename Kernel::Result result;
  // Over a range, older versions of Kokkos would start too few threads to fill a GPU.
  const BoundedTeams<Kernel::team_size, Kernel::resident_teams> policy(exec, teams,
                                                                       Kernel::team_size);
  Kokkos::parallel_reduce(label, light_weight(policy), ReduceFunctor<Kernel>{kernel}, result);
  return result;
}

} // namespace blockwise::detail
