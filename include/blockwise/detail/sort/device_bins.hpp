// Groups segments by length on a GPU, so that each kernel gets segments that suit it.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/sort/segments.hpp>

namespace blockwise::detail::sorting {

/// Bin `b` has the segments that fit `1 << b` keys. Those too long for any bin are cut into tiles.
inline constexpr int first_bin = 2;
inline constexpr int bin_count = 14;

BLOCKWISE_INLINE int bin_of(int64_t size) {
  return max(bit_width(uint64_t(size - 1)), int(first_bin));
}

struct TileOfSegment {
  int64_t segment;
  int64_t index;
  int64_t spare; ///< where the segment's second copy begins
};

struct Tally {
  int64_t segments[bin_count];
  int64_t tiles;
  int64_t tiled_keys;
};

struct SetTally {
  Tally* tally;
  Tally value;
  KOKKOS_FUNCTION void operator()(int64_t /*index*/) const { *tally = value; }
};

/// Adds the segments to a tally. The second time, it writes them at the places that it counts off.
template <class Segments> struct Binning {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 4;
  static constexpr int per_thread = 8;

  Segments segments;
  uint32_t open_bins; ///< a bit for each; a segment goes to the first open bin that it fits
  int last_bin;
  Tally* tally = nullptr;
  bool writes = false;
  int64_t* listed = nullptr;
  TileOfSegment* tiles = nullptr;

  struct Storage {
    uint32_t counts[bin_count];
    int64_t starts[bin_count];
  };

  template <class Team> BLOCKWISE_DEVICE void operator()(Team& team, int league_rank) const {
    Storage& storage = team_storage<Storage>();
    const int rank = team.rank();
    if (rank < bin_count) {
      storage.counts[rank] = 0;
    }
    const int64_t first = int64_t(league_rank) * team_size * per_thread + rank;
    int bins[per_thread];
    uint32_t places[per_thread];
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const int64_t index = first + i * team_size;
      const int64_t size = index < segments.count ? segments[index].size : 0;
      bins[i] = size < 2 ? 0 : bin_of(size);
    }
    team.barrier();
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (bins[i] > last_bin) {
        cut(team, first + i * team_size);
        bins[i] = 0;
      } else if (bins[i] > 0) {
        bins[i] += trailing_zeros(open_bins >> bins[i]);
        places[i] = team.increment(&storage.counts[bins[i]]);
      }
    }
    team.barrier();
    if (rank < bin_count && storage.counts[rank] > 0) {
      storage.starts[rank] = team.claim(&tally->segments[rank], storage.counts[rank]);
    }
    team.barrier();
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (writes && bins[i] > 0) {
        listed[storage.starts[bins[i]] + places[i]] = first + i * team_size;
      }
    }
  }

  template <class Team> BLOCKWISE_DEVICE void cut(Team& team, int64_t segment) const {
    const int64_t size = segments[segment].size;
    const int64_t count = ((size - 1) >> last_bin) + 1;
    const int64_t first = team.claim(&tally->tiles, count);
    const int64_t spare = team.claim(&tally->tiled_keys, size);
    BLOCKWISE_NO_UNROLL
    for (int64_t index = 0; writes && index < count; ++index) {
      tiles[first + index] = {segment, index, spare};
    }
  }

  [[nodiscard]] Tally count(const DeviceSpace& exec) const {
    Tally counts{};
    launch(exec, counts);
    Kokkos::deep_copy(exec, Kokkos::View<Tally, Kokkos::HostSpace>(&counts), OnDevice(tally));
    exec.fence();
    return counts;
  }

  void write(const DeviceSpace& exec, const Tally& starts) {
    writes = true;
    launch(exec, starts);
  }

  using OnDevice = Kokkos::View<Tally, DeviceSpace::memory_space>;

  void launch(const DeviceSpace& exec, const Tally& initial) const {
    Kokkos::parallel_for("blockwise::sort::bins", light_weight(Range<DeviceSpace>(exec, 0, 1)),
                         SetTally{tally, initial});
    launch_teams("blockwise::sort::bins", exec,
                 int(ceil_div(segments.count, team_size * per_thread)), *this);
  }
};

} // namespace blockwise::detail::sorting
