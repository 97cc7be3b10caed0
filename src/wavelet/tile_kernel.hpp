// The GPU kernel for blocks that fit in team storage, several at a time.
#pragma once

#include "wavelet/pass.hpp"
#include "wavelet/split_line.hpp"

namespace blockwise::detail {

template <class T> inline constexpr int largest_device_tile = 32768 / int(sizeof(T));

inline constexpr int thin_edge = 4;
inline constexpr int longest_thin_block = 32;

/// `Capacity` is the longest edge of a block. The code for a `Thin` field would slow others by 4%.
template <Direction Way, class T, int Capacity, bool Thin = false> struct TileKernel {
  static constexpr int cells = largest_device_tile<T> / (Capacity == 8 ? 2 : 1);
  static constexpr int samples = min(Capacity, 32); ///< of a line, in one thread
  static constexpr int parts = Capacity / samples;
  static constexpr int team_size = min(cells / samples, 256);
  static constexpr int resident_teams =
      clamp(65536 / (team_size * (samples * int(sizeof(T)) / 4 + 32)), 1, 6);
  using Team = DeviceTeam<team_size>;

  T* data;
  Pass pass;
  Tiling tiling;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    const TilePlace place = place_of(pass, tiling, uint32_t(index));
    const int pitch = Thin && tiling.edge[0] == thin_edge ? place.extent[0] : tiling.edge[0] + 1;
    const Grid<int64_t> field{data + place.offset,
                              {pass.stride[0], pass.stride[1], pass.stride[2]}};
    const Grid<int> buffer{team_storage<Storage>().values, {1, pitch, pitch * tiling.edge[1]}};
    lift_or_copy<1>(place, field, buffer);
    Team::barrier();
    if (pass.edge[0] > 1) {
      lift<0>(place, buffer, buffer);
      Team::barrier();
    }
    lift_or_copy<2>(place, buffer, field);
  }

private:
  // Rows of eight or more are padded by one value.
  struct Storage {
    T values[cells + cells / 8];
  };

  template <class Step> struct Grid {
    T* data;
    Step step[3];

    BLOCKWISE_DEVICE T* at(const int (&cell)[3]) const {
      return data + (cell[0] * step[0] + cell[1] * step[1] + cell[2] * step[2]);
    }
  };

  /// Splits off the coordinate along an axis of `edge` cells, a power of two.
  BLOCKWISE_DEVICE static int take(int& index, int edge) {
    const int coordinate = index & (edge - 1);
    index >>= bit_width(edge - 1);
    return coordinate;
  }

  template <int Axis, class Source, class Target>
  BLOCKWISE_DEVICE void lift(const TilePlace& place, const Source& source,
                             const Target& target) const {
    constexpr int inner = Axis == 0 ? 1 : 0;
    constexpr int outer = Axis == 2 ? 1 : 2;
    const int edge = pass.edge[Axis];
    BLOCKWISE_NO_UNROLL
    for (int line = Team::rank();; line += team_size) {
      int rest = line;
      const LinePart<parts> part{take(rest, parts)};
      int cell[3];
      cell[inner] = take(rest, tiling.edge[inner]);
      cell[outer] = take(rest, tiling.edge[outer]);
      cell[Axis] = rest * edge;
      const int n = min(edge, place.extent[Axis] - cell[Axis]);
      if (n <= 0) {
        break;
      }
      if (cell[inner] >= place.extent[inner] || cell[outer] >= place.extent[outer]) {
        continue;
      }
      const T* from = source.at(cell);
      T* to = target.at(cell);
      if constexpr (parts > 1) {
        part.template transform<Way, T>(
            [&](int i) -> const T& { return from[i * source.step[Axis]]; },
            [&](int i) -> T& { return to[i * target.step[Axis]]; }, n);
      } else if (n == Capacity) {
        scalar::transform_line<Way, Capacity>(from, source.step[Axis], to, target.step[Axis],
                                              Capacity);
      } else if (Thin && edge == thin_edge) {
        scalar::transform_line<Way, thin_edge>(from, source.step[Axis], to, target.step[Axis], n);
      } else if (Thin && Capacity > 8 && edge == 8) {
        scalar::transform_line<Way, 8>(from, source.step[Axis], to, target.step[Axis], n);
      } else {
        scalar::transform_line<Way, Capacity>(from, source.step[Axis], to, target.step[Axis], n);
      }
    }
  }

  /// Each thread has several rows in flight at once.
  template <class Source, class Target>
  BLOCKWISE_DEVICE void copy(const TilePlace& place, const Source& source,
                             const Target& target) const {
    constexpr int depth = Capacity < 32 ? 8 : 16;
    const int runs = ceil_div(tiling.edge[1], depth);
    BLOCKWISE_NO_UNROLL
    for (int run = Team::rank();; run += team_size) {
      int rest = run;
      int cell[3];
      cell[0] = take(rest, tiling.edge[0]);
      cell[1] = take(rest, runs);
      cell[2] = rest;
      if (cell[2] >= place.extent[2]) {
        break;
      }
      const int rows = cell[0] < place.extent[0] ? place.extent[1] - cell[1] : 0;
      const T* from = source.at(cell);
      T* to = target.at(cell);
      T values[depth];
      BLOCKWISE_UNROLL
      for (int i = 0; i < depth; ++i) {
        values[i] = i * runs < rows ? from[i * (runs * source.step[1])] : T(0);
      }
      BLOCKWISE_UNROLL
      for (int i = 0; i < depth; ++i) {
        if (i * runs < rows) {
          to[i * (runs * target.step[1])] = values[i];
        }
      }
    }
  }

  template <int Axis, class Source, class Target>
  BLOCKWISE_DEVICE void lift_or_copy(const TilePlace& place, const Source& source,
                                     const Target& target) const {
    if (pass.edge[Axis] > 1) {
      lift<Axis>(place, source, target);
    } else {
      copy(place, source, target);
    }
  }
};

} // namespace blockwise::detail
