// Sorts many segments on a GPU: short ones in groups of lanes, longer ones in teams, and the
// longest tile by tile.
#pragma once

#include <blockwise/detail/sort/arena.hpp>
#include <blockwise/detail/sort/device_merge.hpp>
#include <blockwise/detail/sort/device_team_sort.hpp>

namespace blockwise::detail::sorting {

/// The segments of one launch: those listed, or else all.
struct Selection {
  const int64_t* listed;
  int64_t count;

  BLOCKWISE_DEVICE int64_t operator[](int64_t index) const {
    return listed != nullptr ? listed[index] : index;
  }
};

/// A group of lanes sorts a segment of up to `Size` keys.
template <class Order, class Segments, int Size> struct SortInLanes {
  /// Even a short segment takes several lanes, which then read and write side by side.
  static constexpr int per_lane = min(max(Size / 8, 4), Order::per_lane);
  static constexpr int width = Size / per_lane;
  static constexpr int team_size = 128;
  static constexpr int resident_teams = per_lane * sizeof(typename Order::Item) <= 64 ? 10 : 6;

  Order order;
  Segments segments;
  Selection selection;

  template <class Team> BLOCKWISE_DEVICE void operator()(Team& team, int league_rank) const {
    const int64_t index = (int64_t(league_rank) * team_size + team.rank()) / width;
    int64_t chosen = selection[min(index, selection.count - 1)];
    const int size = index < selection.count ? int(segments[chosen].size) : 0;
    if constexpr (!Order::total) {
      // A group without keys borrows its fillers from another, with which it stays in step.
      int64_t lender = size > 0 ? chosen : -1;
      for (int mask = width; mask < portable_lane_width; mask *= 2) {
        lender = max(lender, Lanes<portable_lane_width>().across(lender, mask));
      }
      if (lender < 0) {
        return;
      }
      chosen = size > 0 ? chosen : lender;
    }
    sort_in_lanes<per_lane>(Lanes<width>(), order, segments[chosen].list, size);
  }
};

/// A team sorts one of the selected segments, or if there are tiles, one of those.
template <class Order, class Segments> struct SortInTeams {
  static constexpr int most_threads = 512;
  static constexpr int in_lanes = Order::per_lane * portable_lane_width;
  static constexpr int longest = [] {
    int size = in_lanes;
    while (2 * size * sizeof(Slot<Order>) <= most_scratch_bytes &&
           size < most_threads * Order::per_lane) {
      size *= 2;
    }
    return size;
  }();
  static constexpr bool has_scratch = longest > in_lanes;

  Order order;
  TiledSegments<Segments> tiled;
  Selection selection;

  template <class Member> BLOCKWISE_DEVICE void operator()(const Member& member) const {
    const bool of_tile = tiled.tile_count > 0;
    const TileOfSegment tile = of_tile ? tiled.tiles[member.league_rank()]
                                       : TileOfSegment{selection[member.league_rank()], 0, 0};
    const auto segment = tiled.segments[tile.segment];
    const int64_t first = tile.index * longest;
    const auto source = segment.list + first;
    const auto target = of_tile ? tiled.place_after(0, tile) + first : source;
    const int size = int(min<int64_t>(segment.size - first, longest));
    const Lanes<portable_lane_width> lanes;
    if constexpr (has_scratch) {
      void* slots = member.team_shmem().get_shmem_aligned(
          member.team_size() * Order::per_lane * sizeof(Slot<Order>), alignof(Slot<Order>));
      device_team_sort<Order::per_lane>(WholeTeam<Member>{member}, lanes, order)
          .template sort_through<true>(static_cast<Slot<Order>*>(slots), source, target, size);
    } else {
      LaneTile<Order::per_lane, Lanes<portable_lane_width>, Order> own(lanes, order, size);
      own.sort(source, 0);
      own.write_entries(source, target);
    }
  }

  void launch(const DeviceSpace& exec, int64_t teams, int size) const {
    constexpr int threads = longest / Order::per_lane;
    constexpr int resident =
        (Order::per_lane * sizeof(typename Order::Item) <= 64 ? 1024 : 768) / threads;
    launch_teams<threads, min(resident, 16)>(
        "blockwise::sort::teams", exec, int(teams), size / Order::per_lane,
        has_scratch ? size * sizeof(Slot<Order>) + alignof(Slot<Order>) : 0, *this);
  }
};

template <class Order, class Segments> class DeviceSegmentSort {
public:
  DeviceSegmentSort(Arena<DeviceSpace>& arena, const Order& order, const Segments& segments,
                    int64_t longest)
      : m_arena(arena), m_exec(arena.exec()), m_order(order), m_segments(segments),
        m_longest(longest) {}

  void run() const {
    if (const int bin = bin_of(m_longest);
        m_longest <= Teams::longest &&
        m_segments.count << bin <= 2 * m_segments.total + keys_worth_bins) {
      sort_bin(bin, {nullptr, m_segments.count});
    } else {
      sort_by_bins();
    }
  }

private:
  /// Binning takes about as long as sorting this many keys.
  static constexpr int64_t keys_worth_bins = 8 << 20;

  using Teams = SortInTeams<Order, Segments>;
  using Merge =
      MergeRound<Order, Segments, min(2 * Order::per_lane, Teams::longest / portable_lane_width)>;

  void sort_bin(int bin, const Selection& selection) const {
    if (selection.count == 0) {
      return;
    }
    if (1 << bin > Teams::in_lanes) {
      return Teams{m_order, {m_segments}, selection}.launch(m_exec, selection.count, 1 << bin);
    }
    sort_in_groups<1 << first_bin>(bin, selection);
  }

  template <int Size> void sort_in_groups(int bin, const Selection& selection) const {
    using Kernel = SortInLanes<Order, Segments, Size>;
    if (Size == 1 << bin) {
      launch_teams("blockwise::sort::lanes", m_exec,
                   int(ceil_div(selection.count * Kernel::width, Kernel::team_size)),
                   Kernel{m_order, m_segments, selection});
    } else if constexpr (Size < Teams::in_lanes) {
      sort_in_groups<2 * Size>(bin, selection);
    }
  }

  void sort_by_bins() const {
    const int last_bin = trailing_zeros(Teams::longest);
    // With few keys, a launch costs more than lanes that idle.
    const uint32_t coarse = 32 | Teams::in_lanes | Teams::longest;
    Binning<Segments> binning{m_segments, m_segments.total < keys_worth_bins / 4 ? coarse : ~0U,
                              last_bin};
    m_arena.lend([&](const auto& take) { take(binning.tally, 1); });
    const Tally counts = binning.count(m_exec);

    Tally starts{};
    for (int bin = first_bin; bin + 1 < bin_count; ++bin) {
      starts.segments[bin + 1] = starts.segments[bin] + counts.segments[bin];
    }
    Merge merge{m_order, {m_segments, nullptr, int64_t(counts.tiles), last_bin}};
    m_arena.lend([&](const auto& take) {
      take(binning.tally, 1);
      take(binning.listed, starts.segments[bin_count - 1] + counts.segments[bin_count - 1]);
      take(binning.tiles, counts.tiles);
      take(merge.shares, merge.piece_count());
      take(merge.failed, counts.tiles);
      take(start_of(merge.tiled.spare.keys), counts.tiled_keys);
      if constexpr (!is_nothing<typename Segments::List::Value>) {
        take(start_of(merge.tiled.spare.values), counts.tiled_keys);
      }
    });
    binning.write(m_exec, starts);

    if (counts.tiles > 0) {
      merge.tiled.tiles = binning.tiles;
      Teams{m_order, merge.tiled, {}}.launch(m_exec, counts.tiles, Teams::longest);
      merge.launch_all(m_exec, m_longest);
    }
    for (int bin = last_bin; bin >= first_bin; --bin) {
      sort_bin(bin, {binning.listed + starts.segments[bin], int64_t(counts.segments[bin])});
    }
  }

  Arena<DeviceSpace>& m_arena;
  const DeviceSpace& m_exec;
  const Order& m_order;
  const Segments& m_segments;
  int64_t m_longest;
};

} // namespace blockwise::detail::sorting
