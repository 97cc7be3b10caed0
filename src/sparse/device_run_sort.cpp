// One pass of the radix sort on a GPU. A team counts the digits of a tile, and later moves it
// through team storage, so that it writes each digit's runs in one piece. With several tiles to a
// team, half-written cache lines would leave the cache before the next tile completed them.
#include "sparse/run_sort.hpp"

namespace blockwise::detail::sparse {
namespace {

constexpr int most_bins = 1 << most_device_digit_bits;
using Team = DeviceTeam<most_bins>; // thread b keeps the books of digit b
constexpr int per_thread = RunList::tile_size / Team::size;

struct Pass {
  static constexpr int team_size = Team::size;
  static constexpr int resident_teams = 4;

  RunList list;
  Digit digit;
  uint32_t* totals; ///< by digit
  uint32_t* counts; ///< by digit, then by tile

  BLOCKWISE_DEVICE bool is_digit(int bin) const { return bin >> digit.bits == 0; }
  BLOCKWISE_DEVICE uint32_t& count_of(int bin, uint32_t tile) const {
    return counts[int64_t(bin) * list.tile_count + tile];
  }
};

struct CountDigits : Pass {
  struct Counts {
    uint32_t of[most_bins];
  };

  BLOCKWISE_DEVICE void operator()(Team& team, int index) const {
    const RunList::Tile tile = list.tile(index);
    uint64_t keys[per_thread];
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const int place = i * team_size + team.rank();
      keys[i] = place < tile.count ? tile.runs[place].key : 0;
    }
    uint32_t* own = team_storage<Counts>().of;
    own[team.rank()] = 0;
    team.barrier();
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (i * team_size + team.rank() < tile.count) {
        team.increment(own + digit(keys[i]));
      }
    }
    team.barrier();
    if (is_digit(team.rank())) {
      count_of(team.rank(), index) = own[team.rank()];
    }
  }
};

/// Each count becomes the sum over the tiles before.
struct SumCounts : Pass {
  BLOCKWISE_DEVICE void operator()(Team& team, int bin) const {
    uint32_t sum = 0;
    for (uint32_t first = 0; first < list.tile_count; first += per_thread * team_size) {
      const uint32_t start = first + team.rank() * per_thread;
      uint32_t before[per_thread];
      uint32_t own = 0;
      BLOCKWISE_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        before[i] = own;
        own += start + i < list.tile_count ? count_of(bin, start + i) : 0;
      }
      const uint32_t lower = sum + team.scan(own, own);
      BLOCKWISE_UNROLL
      for (int i = 0; i < per_thread && start + i < list.tile_count; ++i) {
        count_of(bin, start + i) = lower + before[i];
      }
      sum += own;
    }
    if (team.rank() == 0) {
      totals[bin] = sum;
    }
  }
};

struct ScatterRuns : Pass {
  static constexpr int waves = team_size / Wave::size;

  Run* target;

  struct Storage {
    Run runs[RunList::tile_size];
    std::uint16_t of_wave[waves][most_bins]; ///< first a wave's count of each digit, then its place
    uint32_t shift[most_bins];               ///< from a place in the tile to that in the target
  };

  /// How many runs of the wave came before this one with the same digit.
  BLOCKWISE_DEVICE static int rank_in_wave(bool real, uint32_t own, std::uint16_t* seen) {
    const Wave wave;
    const LaneMask same = wave.matching(own, most_device_digit_bits) & wave.ballot(real);
    const int before = seen[own];
    const int lower = count_ones(same & Wave::lanes_below());
    Wave::barrier();
    if (real && lower == 0) {
      seen[own] = std::uint16_t(before + count_ones(same));
    }
    Wave::barrier();
    return before + lower;
  }

  /// Turns the waves' counts of this thread's digit into places.
  BLOCKWISE_DEVICE static void place_digit(Team& team, uint32_t total, uint32_t in_earlier_tiles) {
    Storage& storage = team_storage<Storage>();
    const int bin = team.rank();
    uint32_t count = 0;
    BLOCKWISE_UNROLL
    for (int wave = 0; wave < waves; ++wave) {
      count += storage.of_wave[wave][bin];
    }
    uint64_t ignored = 0;
    const uint64_t lower = team.scan(uint64_t(total) << 32 | count, ignored);
    auto place = uint32_t(lower);
    storage.shift[bin] = uint32_t(lower >> 32) + in_earlier_tiles - place;
    BLOCKWISE_UNROLL
    for (int wave = 0; wave < waves; ++wave) {
      const uint32_t own = storage.of_wave[wave][bin];
      storage.of_wave[wave][bin] = std::uint16_t(place);
      place += own;
    }
  }

  BLOCKWISE_DEVICE void operator()(Team& team, int index) const {
    const RunList::Tile tile = list.tile(index);
    const int first = team.rank() / Wave::size * Wave::size * per_thread + Wave::lane();
    Run runs[per_thread] = {};
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (first + i * Wave::size < tile.count) {
        runs[i] = load_whole(tile.runs + first + i * Wave::size);
      }
    }
    const uint32_t total = is_digit(team.rank()) ? totals[team.rank()] : 0;
    const uint32_t in_earlier_tiles = is_digit(team.rank()) ? count_of(team.rank(), index) : 0;

    Storage& storage = team_storage<Storage>();
    std::uint16_t* seen = storage.of_wave[team.rank() / Wave::size];
    for (int bin = Wave::lane(); bin < most_bins; bin += Wave::size) {
      seen[bin] = 0;
    }
    Wave::barrier();
    int ranks[per_thread];
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      ranks[i] = rank_in_wave(first + i * Wave::size < tile.count, digit(runs[i].key), seen);
    }
    team.barrier();
    place_digit(team, total, in_earlier_tiles);
    team.barrier();

    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (first + i * Wave::size < tile.count) {
        store_whole(storage.runs + seen[digit(runs[i].key)] + ranks[i], runs[i]);
      }
    }
    team.barrier();
    BLOCKWISE_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const uint32_t own = i * team_size + team.rank();
      if (int(own) < tile.count) {
        const Run run = load_whole(storage.runs + own);
        store_whole(target + (storage.shift[digit(run.key)] + own), run);
      }
    }
  }
};

} // namespace

void sort_by_digit(const DeviceSpace& exec, const RunList& list, Digit digit, Run* target,
                   uint32_t* counters) {
  const auto tiles = int(list.tile_count);
  uint32_t* const totals = counters;
  const Pass pass{list, digit, totals, totals + most_bins};
  launch_teams("blockwise::sparse::count_digits", exec, tiles, CountDigits{pass});
  launch_teams("blockwise::sparse::sum_counts", exec, 1 << digit.bits, SumCounts{pass});
  launch_teams("blockwise::sparse::scatter_runs", exec, tiles, ScatterRuns{pass, target});
}

} // namespace blockwise::detail::sparse
