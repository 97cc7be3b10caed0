// NaN, infinities and fill values: taken out of a block before the transform, and put back after.
#pragma once

#include "compress/block/cell_list.hpp"
#include "compress/block/payload_header.hpp"
#include "compress/block/tolerance.hpp"

namespace blockwise::detail {

/// A mask is a value, a count, and the list of the cells at which a strip enters or leaves it.
template <class T> inline constexpr int mask_header_words = words_of<T> + 1;

template <class T, class Team> struct SpecialCells {
  typename Team::template Owned<uint64_t> all{};
  typename Team::template Owned<uint64_t> unmasked{}; ///< these go to the list of exact values
  int masks = 0;
  int count = 0;
  bool uniform = false; ///< every cell has the same special value
};

/// Calls `visit(row, value)` for some rows of a strip, with many of a GPU thread's loads in flight.
template <class T, class Shape, class Visit>
BLOCKWISE_INLINE void read_rows(const BlockRef<T, Shape>& block, int strip, uint64_t rows,
                                Visit visit) {
  constexpr int batch = 16; // no more than a plane has
  const int64_t step = block.stride[Shape::y > 1 ? 1 : 2];
  BLOCKWISE_NO_UNROLL
  for (int first = 0; rows != 0; first += batch, rows >>= batch) {
    T* line = &block[cell_at<Shape>(strip, first)];
    std::remove_const_t<T> values[batch] = {};
    BLOCKWISE_UNROLL
    for (int i = 0; i < batch; ++i) {
      if ((rows >> i & 1) != 0) {
        values[i] = line[i * step];
      }
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < batch; ++i) {
      if ((rows >> i & 1) != 0) {
        visit(first + i, values[i]);
      }
    }
  }
}

/// Clears the rows of the calling thread's strips whose values fail the test. All lie in the
/// window.
template <class T, class Shape, class Team, class Masks, class Test>
BLOCKWISE_INLINE void keep_rows_where(const Team& team, const BlockRef<T, Shape>& block,
                                      Masks& rows, Test test) {
  if constexpr (Team::size == 1) {
    // Row by row, which the compiler turns into vectors.
    for (int half = 0; half < 2 * Shape::parts / Shape::x; ++half) {
      const int first_strip = half / 2 * Shape::x;
      uint32_t failed[Shape::x] = {};
      for (int row = 0; row < 32; ++row) {
        const Cell start = cell_at<Shape>(first_strip, half % 2 * 32 + row);
        const Interval xs = block.window.in_row(start.y, start.z);
        for (int x = xs.begin; x < xs.end; ++x) {
          failed[x] |= uint32_t(!test(block[{x, start.y, start.z}])) << row;
        }
      }
      for (int x = 0; x < Shape::x; ++x) {
        rows[first_strip + x] &= ~(uint64_t(failed[x]) << half % 2 * 32);
      }
    }
  } else {
    uint64_t passed = 0;
    read_rows(block, team.rank(), rows[team.rank()],
              [&](int row, T value) { passed |= uint64_t(test(value)) << row; });
    rows[team.rank()] = passed;
  }
}

/// Collective. Finds the special cells, and writes a mask for each of their first few values.
template <class T, class Shape, class Team>
BLOCKWISE_INLINE void write_masks(Team& team, const BlockRef<const T, Shape>& block,
                                  const Tolerance<T>& tolerance, Payload& payload,
                                  SpecialCells<T, Team>& special) {
  const Interval strips = share<Shape::parts>(team);
  for (int strip = strips.begin; strip < strips.end; ++strip) {
    special.all[strip] = block.window.in_strip(strip);
  }
  keep_rows_where(team, block, special.all, [&](T value) { return tolerance.is_special(value); });
  int own = 0;
  for (int strip = strips.begin; strip < strips.end; ++strip) {
    special.unmasked[strip] = special.all[strip];
    own += count_ones(special.all[strip]);
  }
  special.count = team.sum(own);
  for (int left = special.count; left > 0 && special.masks < most_masks; ++special.masks) {
    int first = Shape::cells;
    for (int strip = strips.end - 1; strip >= strips.begin; --strip) {
      if (special.unmasked[strip] != 0) {
        first = 64 * strip + trailing_zeros(special.unmasked[strip]);
      }
    }
    first = team.reduce(first, [](int a, int b) { return min(a, b); });
    const auto pattern = bit_cast<UnsignedOf<T>>(block[cell_at<Shape>(first / 64, first % 64)]);
    typename Team::template Owned<uint64_t> edges = special.unmasked;
    keep_rows_where(team, block, edges,
                    [&](T value) { return bit_cast<UnsignedOf<T>>(value) == pattern; });
    own = 0;
    for (int strip = strips.begin; strip < strips.end; ++strip) {
      const uint64_t mask = edges[strip];
      special.unmasked[strip] &= ~mask;
      edges[strip] = mask ^ (mask << 1);
      own += count_ones(mask);
    }
    const int masked = team.sum(own);
    left -= masked;
    special.uniform = masked == block.cells;
    if (special.uniform) {
      return;
    }
    uint32_t* header = payload.append(team, mask_header_words<T>);
    const int count = CellList<Shape>::write(team, edges, payload, nullptr);
    if (header != nullptr && team.rank() == 0) {
      write_value(header, pattern);
      header[words_of<T>] = uint32_t(count);
    }
  }
}

/// The size of the mask at `cursor`, or 0 if it is malformed.
template <class T, class Shape>
BLOCKWISE_INLINE int mask_words(const BitReader& in, uint32_t cursor) {
  const uint32_t edges = in.word(cursor + words_of<T>);
  return edges > Shape::cells ? 0 : mask_header_words<T> + CellList<Shape>(int(edges)).words();
}

/// Collective. Writes the value of the mask at `cursor` to its cells. `bits` has two words for each
/// strip.
template <class T, class Shape, class Team>
[[nodiscard]] BLOCKWISE_INLINE bool apply_mask(Team& team, const BitReader& in, uint32_t cursor,
                                               uint32_t* bits, const BlockRef<T, Shape>& block) {
  const Interval strips = share<Shape::parts>(team);
  team.barrier();
  for (int strip = strips.begin; strip < strips.end; ++strip) {
    write_value(&bits[2 * strip], uint64_t(0));
  }
  team.barrier();
  const bool valid =
      CellList<Shape>(int(in.word(cursor + words_of<T>)))
          .read(team, in, cursor + mask_header_words<T>, [&](int strip, int row, uint32_t) {
            Team::merge(&bits[2 * strip + row / 32], 1U << (row % 32));
          });
  team.barrier();
  const T value = in.value<T>(cursor);
  for (int strip = strips.begin; strip < strips.end; ++strip) {
    auto mask = read_value<uint64_t>(&bits[2 * strip]);
    for (int shift = 1; shift < 64; shift *= 2) {
      mask ^= mask << shift;
    }
    mask &= block.window.in_strip(strip);
    for (int row = 0; row < 64 && mask != 0; ++row) {
      if ((mask >> row & 1) != 0) {
        block[cell_at<Shape>(strip, row)] = value;
      }
    }
  }
  return valid;
}

} // namespace blockwise::detail
