// A GPU team: its collective operations, and its launch.
#pragma once

#include <blockwise/detail/backend/device_lanes.hpp>
#include <blockwise/detail/backend/device_memory.hpp>
#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail {

/// Each thread must make the same collective calls in the same order. Every collective is also a
/// barrier.
template <int Size, int LaneWidth = native_lane_width> class DeviceTeam {
public:
  static constexpr int size = Size;

  /// One value for each item that the thread owns: here just one.
  template <class T> struct Owned {
    T value;
    BLOCKWISE_DEVICE T& operator[](int /*item*/) { return value; }
    BLOCKWISE_DEVICE const T& operator[](int /*item*/) const { return value; }
  };

  /// Read anew each time. Otherwise all that follows from it is computed once, and then spilled.
  BLOCKWISE_DEVICE static int rank() {
#if defined(__CUDA_ARCH__)
    unsigned rank;
    asm volatile("mov.u32 %0, %%tid.y;" : "=r"(rank));
#else
    const unsigned rank = threadIdx.y;
#endif
    __builtin_assume(rank < Size);
    return int(rank);
  }

  BLOCKWISE_DEVICE static void barrier() { __syncthreads(); }

  /// Orders memory among the threads that run in lockstep.
  BLOCKWISE_DEVICE static void lane_barrier() { synchronise_among<LaneWidth>(); }

  /// `combine` must be commutative and associative.
  template <class T, class Combine> BLOCKWISE_DEVICE T reduce(T value, Combine combine) {
    const int own = rank();
    value = reduce_lanes<LaneWidth>(value, combine, own);
    return reduce_lanes<groups>(publish(value, own, 0), combine, own);
  }

  template <class T> BLOCKWISE_DEVICE T sum(T value) { return reduce(value, Sum()); }
  BLOCKWISE_DEVICE uint32_t unite(uint32_t bits) { return reduce(bits, Union()); }

  /// The sum over lower ranks.
  template <class T> BLOCKWISE_DEVICE T scan(T value, T& total) {
    const int own = rank();
    const T inclusive = scan_lanes<LaneWidth>(value, own);
    const T group_sum = publish(inclusive, own, LaneWidth - 1);
    const T through = scan_lanes<groups>(group_sum, own);
    total = shuffle(through, groups - 1);
    return shuffle(T(through - group_sum), own / LaneWidth) + inclusive - value;
  }

  /// A value that all threads read. It lies in team storage, where it takes none of their
  /// registers; so only one of each type can exist at a time.
  template <class T> class Common {
  public:
    /// Collective. Only rank 0 calls `make`.
    template <class Make> BLOCKWISE_DEVICE void set(Make make) {
      barrier();
      if (rank() == 0) {
        team_storage<Slot>().value = make();
      }
      barrier();
    }
    /// For a caller that orders reads and writes itself.
    BLOCKWISE_DEVICE T& operator*() const { return team_storage<Slot>().value; }
    BLOCKWISE_DEVICE T* operator->() const { return &**this; }

  private:
    struct Slot {
      T value;
    };
  };

  BLOCKWISE_DEVICE static void merge(uint32_t* word, uint32_t bits) { atomicOr(word, bits); }

  /// The same in global memory, if `due`.
  BLOCKWISE_DEVICE static void merge_if(bool due, uint32_t* word, uint32_t bits) {
#if defined(__CUDA_ARCH__)
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p red.global.or.b32 [%1], %2; }" ::"r"(int(due)),
        "l"(word), "r"(bits));
#else
    if (due) {
      merge(word, bits);
    }
#endif
  }

  // These work between teams.
  BLOCKWISE_DEVICE static int64_t claim(int64_t* counter, int64_t amount) {
    return int64_t(atomicAdd(reinterpret_cast<unsigned long long*>(counter),
                             static_cast<unsigned long long>(amount)));
  }
  BLOCKWISE_DEVICE static uint32_t increment(uint32_t* counter) { return atomicAdd(counter, 1U); }
  BLOCKWISE_DEVICE static void post(uint32_t* word, uint32_t value) {
    *static_cast<volatile uint32_t*>(word) = value;
  }
  BLOCKWISE_DEVICE static uint32_t await_nonzero(const uint32_t* word) {
    uint32_t value = 0;
    while (value == 0) {
      value = *static_cast<const volatile uint32_t*>(word);
    }
    return value;
  }

private:
  static_assert(Size % LaneWidth == 0 && Size <= LaneWidth * LaneWidth);
  static constexpr int groups = Size / LaneWidth;

  // Collectives alternate between two sets of slots, which saves each a second barrier.
  struct Slots {
    uint64_t words[2][groups * 4];
  };
  int m_turn = 0;

  struct Sum {
    template <class T> BLOCKWISE_DEVICE T operator()(T a, T b) const { return a + b; }
  };
  struct Union {
    BLOCKWISE_DEVICE uint32_t operator()(uint32_t a, uint32_t b) const { return a | b; }
  };

  /// One lane of each group gives a value; lane i gets that of group i % groups.
  template <class T> BLOCKWISE_DEVICE T publish(const T& value, int own, int giver) {
    static_assert(sizeof(T) <= 4 * sizeof(uint64_t));
    m_turn ^= 1;
    T* slots = reinterpret_cast<T*>(team_storage<Slots>().words[m_turn]);
    if (own % LaneWidth == giver) {
      slots[own / LaneWidth] = value;
    }
    barrier();
    return slots[own % groups];
  }

  template <class T> BLOCKWISE_DEVICE static T shuffle(const T& value, int source) {
    return exchange_among<LaneWidth>(value, source);
  }

  template <int Width, class T, class Combine>
  BLOCKWISE_DEVICE static T reduce_lanes(T value, Combine combine, int own) {
    BLOCKWISE_UNROLL
    for (int distance = 1; distance < Width; distance *= 2) {
      value = combine(value, shuffle(value, own ^ distance));
    }
    return value;
  }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(BLOCKWISE_EMULATE_64_LANES)
  template <int Width>
  BLOCKWISE_DEVICE static uint32_t reduce_lanes(uint32_t value, Union /*combine*/, int /*own*/) {
    return __reduce_or_sync(~0U, value);
  }
  template <int Width>
  BLOCKWISE_DEVICE static uint32_t reduce_lanes(uint32_t value, Sum /*combine*/, int own) {
    return __reduce_add_sync(~0U, own % LaneWidth < Width ? value : 0);
  }
#endif

  template <int Width, class T> BLOCKWISE_DEVICE static T scan_lanes(T value, int own) {
    BLOCKWISE_UNROLL
    for (int distance = 1; distance < Width; distance *= 2) {
      const T lower = shuffle(value, own - distance);
      if (own % Width >= distance) {
        value += lower;
      }
    }
    return value;
  }
};

inline int multiprocessor_count(const DeviceSpace& exec) {
#if defined(BLOCKWISE_ENABLE_CUDA)
  return exec.cuda_device_prop().multiProcessorCount;
#else
  return exec.hip_device_prop().multiProcessorCount;
#endif
}

template <class Kernel> struct TeamFunctor {
  Kernel kernel;

  template <class Member> BLOCKWISE_DEVICE void operator()(const Member& member) const {
    DeviceTeam<Kernel::team_size> team;
    kernel(team, member.league_rank());
  }
};

/// A multiprocessor should have registers for `Resident` teams of `MostThreads`. HIP would take
/// that for a count of waves.
template <int MostThreads, int Resident>
#if defined(BLOCKWISE_ENABLE_CUDA)
using BoundedTeams = Kokkos::TeamPolicy<DeviceSpace, Kokkos::LaunchBounds<MostThreads, Resident>>;
#else
using BoundedTeams = Kokkos::TeamPolicy<DeviceSpace, Kokkos::LaunchBounds<MostThreads, 1>>;
#endif

/// Runs `functor(member)`.
template <int MostThreads, int Resident, class Functor>
void launch_teams(const char* label, const DeviceSpace& exec, int teams, int threads,
                  std::size_t scratch_bytes, const Functor& functor) {
  BoundedTeams<MostThreads, Resident> policy(exec, teams, threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  Kokkos::parallel_for(label, light_weight(policy), functor);
}

/// Runs `kernel(team, index)` in `teams` teams. The kernel states its `team_size`, and how many
/// `resident_teams` a multiprocessor should have registers for.
template <class Kernel>
void launch_teams(const char* label, const DeviceSpace& exec, int teams, const Kernel& kernel) {
  launch_teams<Kernel::team_size, Kernel::resident_teams>(label, exec, teams, Kernel::team_size, 0,
                                                          TeamFunctor<Kernel>{kernel});
}

} // namespace blockwise::detail
