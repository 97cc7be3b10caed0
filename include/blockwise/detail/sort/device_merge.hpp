// Merges the sorted tiles of long segments on a GPU, back and forth between them and a spare copy.
#pragma once

#include <blockwise/detail/sort/device_bins.hpp>
#include <blockwise/detail/sort/lane_sort.hpp>
#include <blockwise/detail/sort/rotation.hpp>

namespace blockwise::detail::sorting {

template <class Segments> struct TiledSegments {
  using List = typename Segments::List;
  Segments segments;
  TileOfSegment* tiles = nullptr;
  int64_t tile_count = 0;
  int tile_bits = 0;
  List spare{};

  /// Where a segment lies after some rounds of merges, so that the last round ends at home.
  [[nodiscard]] BLOCKWISE_DEVICE List place_after(int rounds, const TileOfSegment& tile) const {
    const auto segment = segments[tile.segment];
    const int left = bit_width(uint64_t(segment.size - 1) >> tile_bits) - rounds;
    return left % 2 == 0 ? segment.list : spare + tile.spare;
  }
};

/// One round, which doubles the length of the sorted runs. Each group of lanes writes one piece.
template <class Order, class Segments, int PerLane> struct MergeRound {
  using List = typename Segments::List;
  static constexpr int piece_size = PerLane * portable_lane_width;
  static constexpr int team_size = 128;
  static constexpr int resident_teams = 4;

  Order order;
  TiledSegments<Segments> tiled;
  int64_t* shares = nullptr; ///< how much of the left run goes before each piece
  int* failed = nullptr;     ///< at the first tile of each segment
  int round = 0;

  struct Piece {
    TileOfSegment tile;
    int* failed;
    Runs runs;
    int64_t before; ///< entries of these runs that go to earlier pieces
    int size;       ///< zero if there is nothing to do
  };

  [[nodiscard]] BLOCKWISE_INLINE int64_t piece_count() const {
    return (tiled.tile_count << tiled.tile_bits) / piece_size;
  }

  [[nodiscard]] BLOCKWISE_DEVICE Piece piece_at(int64_t index) const {
    const int64_t start = index * piece_size;
    const TileOfSegment tile = tiled.tiles[start >> tiled.tile_bits];
    const int64_t size = tiled.segments[tile.segment].size;
    const int64_t position = tile.index << tiled.tile_bits | (start & low_bits(tiled.tile_bits));
    const int64_t run = int64_t(1) << (tiled.tile_bits + round);
    const int64_t first = position & -(2 * run);
    return {tile,
            failed + (start >> tiled.tile_bits) - tile.index,
            {first, min(run, size - first), clamp<int64_t>(size - first - run, 0, run)},
            position - first,
            run < size ? int(clamp<int64_t>(size - position, 0, piece_size)) : 0};
  }

  [[nodiscard]] BLOCKWISE_DEVICE int64_t taken_from_left(int64_t index, const Piece& piece) const {
    const bool last = piece.before + piece.size == piece.runs.left + piece.runs.right;
    return (last ? piece.runs.left : shares[index + 1]) - shares[index];
  }

  struct Search {};
  BLOCKWISE_DEVICE void operator()(Search /*step*/, int64_t index) const {
    if (const Piece piece = piece_at(index); piece.size > 0) {
      *piece.failed = 0;
      shares[index] = left_share(order.less, tiled.place_after(round, piece.tile).keys, piece.runs,
                                 piece.before);
    }
  }

  /// The shares of an inconsistent comparator may overlap. That segment then keeps each entry near
  /// where it was.
  struct Check {};
  BLOCKWISE_DEVICE void operator()(Check /*step*/, int64_t index) const {
    if (const Piece piece = piece_at(index); piece.size > 0) {
      if (const int64_t taken = taken_from_left(index, piece); taken < 0 || taken > piece.size) {
        *piece.failed = 1;
      }
    }
  }

  /// The parts of both runs that make up a piece.
  struct Parts {
    List left;
    int64_t gap;
    int left_size;

    [[nodiscard]] BLOCKWISE_DEVICE auto get(int rank) const {
      return left.get(rank + (rank < left_size ? 0 : gap));
    }
  };

  template <class Team> BLOCKWISE_DEVICE void operator()(Team& team, int league_rank) const {
    const int64_t index = (int64_t(league_rank) * team_size + team.rank()) / portable_lane_width;
    if (index >= piece_count()) {
      return;
    }
    const Piece piece = piece_at(index);
    if (piece.size == 0) {
      return;
    }
    const Runs& runs = piece.runs;
    const bool trusted = *piece.failed == 0;
    const int64_t share = trusted ? shares[index] : min(piece.before, runs.left);
    const int taken =
        int(trusted ? taken_from_left(index, piece) : min<int64_t>(runs.left - share, piece.size));
    const Parts parts{addressed(tiled.place_after(round, piece.tile) + (runs.first + share)),
                      runs.left + piece.before - 2 * share - taken, taken};
    using Group = Lanes<portable_lane_width>;
    LaneTile<PerLane, Group, Order> tile(Group(), order, piece.size);
    tile.read_entries(
        parts, [&](int position) { return position < taken ? taken - 1 - position : position; });
    tile.clean();
    tile.write_entries(parts,
                       tiled.place_after(round + 1, piece.tile) + (runs.first + piece.before));
  }

  template <class Step> void launch_step(const char* label, const DeviceSpace& exec) const {
    using Policy = Kokkos::RangePolicy<DeviceSpace, Step, Kokkos::IndexType<int64_t>>;
    Kokkos::parallel_for(label, light_weight(Policy(exec, 0, piece_count())), *this);
  }

  void launch_all(const DeviceSpace& exec, int64_t longest) {
    for (round = 0; int64_t(1) << (tiled.tile_bits + round) < longest; ++round) {
      launch_step<Search>("blockwise::sort::merge_search", exec);
      launch_step<Check>("blockwise::sort::merge_check", exec);
      launch_teams("blockwise::sort::merge", exec,
                   int(ceil_div(piece_count() * portable_lane_width, team_size)), *this);
    }
  }
};

} // namespace blockwise::detail::sorting
