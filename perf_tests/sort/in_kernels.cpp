// The sorts inside a user's kernel, which knows the length of its lists only at run time.
#include "sort/workload.hpp"

#if defined(BLOCKWISE_ENABLE_DEVICE) && KOKKOS_VERSION >= 40000
#include <Kokkos_NestedSort.hpp>
#endif

namespace bench {

#if defined(BLOCKWISE_ENABLE_DEVICE)
using Device = blockwise::detail::DeviceSpace;
using Member = Kokkos::TeamPolicy<Device>::member_type;

enum class Call { thread, vector, team, team_with_scratch, kokkos_thread, kokkos_team };

template <Call How, class Key, bool Pairs, class Less> struct UserKernel {
  using Keys = Kokkos::View<Key*, Device::memory_space>;
  using Values = Kokkos::View<int*, Device::memory_space>;
  Keys all_keys;
  Values all_values;
  int count;
  int length;
  std::size_t scratch = How != Call::team_with_scratch ? 0
                        : Pairs ? blockwise::stable_team_sort_scratch<Key, int>(length)
                                : blockwise::team_sort_scratch<Key>(length);
  static constexpr bool list_per_thread =
      How == Call::thread || How == Call::vector || How == Call::kokkos_thread;

  template <class Team>
  KOKKOS_FUNCTION static void sort_in(const Team& team, const Keys& keys, const Values& values) {
    if constexpr (Pairs) {
      blockwise::stable_team_sort_by_key(team, keys, values, Less());
    } else {
      blockwise::team_sort(team, keys, Less());
    }
  }

  KOKKOS_FUNCTION void operator()(const Member& member) const {
    const int list = list_per_thread
                         ? member.league_rank() * member.team_size() + member.team_rank()
                         : member.league_rank();
    if (list >= count) {
      return;
    }
    const Keys keys(all_keys.data() + list * length, length);
    const Values values(all_values.data() + list * length, length);
    if constexpr (How == Call::thread && Pairs) {
      blockwise::stable_thread_sort_by_key(keys, values, Less());
    } else if constexpr (How == Call::thread) {
      blockwise::thread_sort(keys, Less());
    } else if constexpr (How == Call::vector && Pairs) {
      blockwise::stable_vector_sort_by_key(member, keys, values, Less());
    } else if constexpr (How == Call::vector) {
      blockwise::vector_sort(member, keys, Less());
    } else if constexpr (How == Call::team) {
      sort_in(member, keys, values);
    } else if constexpr (How == Call::team_with_scratch) {
      sort_in(blockwise::TeamWithScratch(member, scratch), keys, values);
#if KOKKOS_VERSION >= 40000
    } else if constexpr (How == Call::kokkos_thread && Pairs) {
      Kokkos::Experimental::sort_by_key_thread(member, keys, values, UserLess());
    } else if constexpr (How == Call::kokkos_thread) {
      Kokkos::Experimental::sort_thread(member, keys);
    } else if constexpr (Pairs) {
      Kokkos::Experimental::sort_by_key_team(member, keys, values, UserLess());
    } else {
      Kokkos::Experimental::sort_team(member, keys);
#endif
    }
  }

  /// `width` threads or vector lanes share a list.
  void launch(int width) const {
    const int lists_per_team = list_per_thread ? 128 / width : 1;
    Kokkos::TeamPolicy<Device> policy((count + lists_per_team - 1) / lists_per_team,
                                      list_per_thread ? lists_per_team : width,
                                      list_per_thread ? width : 1);
    Kokkos::parallel_for(policy.set_scratch_size(0, Kokkos::PerTeam(scratch)), *this);
    Device().fence();
  }
};

namespace {

int power_of_two_from(int count) { return count <= 1 ? 1 : 2 * power_of_two_from((count + 1) / 2); }

template <Call How, bool Pairs, class Less = UserLess, class Key>
std::function<void()> user_kernel(const Workload<Device, Key>& work, int width) {
  return [&work, width] {
    UserKernel<How, Key, Pairs, Less>{work.keys, work.values, work.count, work.length}.launch(
        width);
  };
}

/// Kokkos and CUB, each in all shapes that might be its best.
template <bool Pairs, class Key>
void add_peers(std::vector<Contender>& contenders,
               [[maybe_unused]] const Workload<Device, Key>& work) {
  contenders.push_back({"Kokkos", {}});
  contenders.push_back({"CUB", {}});
#if KOKKOS_VERSION >= 40000
  const int widest = power_of_two_from(work.length) / 2;
  for (int width = std::max(widest / 16, 1); width <= std::min(widest, 1024); width *= 2) {
    if (width <= 32) {
      contenders.push_back({"Kokkos", user_kernel<Call::kokkos_thread, Pairs>(work, width)});
    }
    if (width >= 32) {
      contenders.push_back({"Kokkos", user_kernel<Call::kokkos_team, Pairs>(work, width)});
    }
  }
#endif
#if defined(BLOCKWISE_ENABLE_CUDA)
  for (const auto& run : cub_kernel_sorts(work.for_cub(), work.length)) {
    contenders.push_back({"CUB", run});
  }
#endif
}

template <Call How, class Key, bool Pairs, class Less>
void add_call(const Shape& shape, int width) {
  const char* const calls[] = {"thread", "vector of ", "team of ", "scratch, team of "};
  const std::string name = shape.name() + ", " + type_name<Key>() +
                           (std::is_same_v<Less, UserLess> ? ", comparator" : "") + ", " +
                           calls[int(How)] + (How == Call::thread ? "" : std::to_string(width));
  add_case(Pairs ? "S3" : "S1", name, Device::name(), [=](Case& current) {
    const Workload<Device, Key> work(shape, Pairs);
    std::vector<Contender> contenders{{"Blockwise", user_kernel<How, Pairs, Less>(work, width)}};
    add_peers<Pairs>(contenders, work);
    work.compare(current, contenders);
  });
}

/// The call that the manual advises for each length.
template <class Key, bool Pairs, class Less> void add_advised(const Shape& shape) {
  const int length = shape.length;
  const int width = power_of_two_from(length) / (length <= 32                ? 8
                                                 : sizeof(Key) == 8 && Pairs ? 8
                                                                             : 16);
  if (length <= 8) {
    add_call<Call::thread, Key, Pairs, Less>(shape, 1);
  } else if (width <= 32) {
    add_call<Call::vector, Key, Pairs, Less>(shape, width);
  } else {
    add_call<Call::team_with_scratch, Key, Pairs, Less>(shape, width);
  }
}

} // namespace
#endif

void add_kernel_sort_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  using blockwise::Ascending;
  for (const int length : {8, 32, 101, 256, 1024, 4096}) {
    add_advised<float, false, Ascending>({length});
    add_advised<double, false, Ascending>({length});
    add_advised<float, true, Ascending>({length});
    add_advised<float, true, UserLess>({length});
    if (length > 32) {
      add_call<Call::team, float, false, Ascending>({length}, std::max(32, length / 16));
      add_call<Call::team, float, true, UserLess>({length}, std::max(32, length / 16));
    }
  }

  for (const int length : {7, 32, 101}) {
    add_call<Call::thread, float, false, Ascending>({length}, 1);
  }
  for (const Pattern pattern : {Pattern::sorted, Pattern::reversed, Pattern::few_valued}) {
    add_advised<float, false, Ascending>({101, pattern});
    add_advised<float, false, Ascending>({4096, pattern});
  }
#endif
}

} // namespace bench
