// Reads what coefficient_writer.hpp writes. Every column and every Rice group has eight unary
// codes, so a thread finds its own by counting ones, and the stream needs no offsets.
#pragma once

#include "compress/block/block_ref.hpp"
#include "compress/block/group_code.hpp"
#include "compress/block/payload_header.hpp"

namespace blockwise::detail {

/// Finds the start of the n-th code in a section of unary codes.
template <class Team> struct UnaryIndex {
  BitReader in;
  uint32_t first_word;
  int words;
  const uint32_t* ones_before_share; ///< an entry for each thread

  /// The section must hold at least `codes` codes.
  [[nodiscard]] BLOCKWISE_INLINE uint32_t position_after(uint32_t codes) const {
    if (codes == 0) {
      return 32 * first_word;
    }
    int thread = 0;
    BLOCKWISE_UNROLL
    for (int jump = Team::size / 2; jump > 0; jump /= 2) {
      thread += ones_before_share[thread + jump] < codes ? jump : 0;
    }
    int left = int(codes - ones_before_share[thread]);
    uint32_t index = first_word + thread * ceil_div(words, Team::size);
    uint32_t word = in.word(index);
    for (; count_ones(word) < left; word = in.word(++index)) {
      left -= count_ones(word);
    }
    int bit = 0;
    BLOCKWISE_UNROLL
    for (int width = 16; width > 0; width /= 2) {
      const int ones = count_ones(word >> bit & low_bits(width));
      if (ones < left) {
        left -= ones;
        bit += width;
      }
    }
    return 32 * index + bit + 1;
  }
};

/// Adds the column's Rice groups to the high half of `sizes`, and its plain bits to the low half.
template <class Folded>
[[nodiscard]] BLOCKWISE_INLINE bool read_classes(const BitReader& in, uint32_t& position,
                                                 ColumnClasses& classes, uint64_t& sizes) {
  int group_class = empty_class;
  int highest = empty_class;
  int rice_groups = 0;
  int plain = 0;
  const auto add = [&](int code) {
    group_class = class_from_code(code, group_class);
    highest = max(highest, group_class);
    classes.bytes = classes.bytes << 8 | uint8_t(group_class);
    rice_groups += int(group_class >= first_rice_class);
    plain += plain_bits(group_class);
  };
  if (uint32_t codes = in.peek(position); count_ones(codes) >= groups_per_column) {
    int next = 0;
    BLOCKWISE_UNROLL
    for (int g = 0; g < groups_per_column; ++g, codes &= codes - 1) {
      const int one = trailing_zeros(codes);
      add(one - next);
      next = one + 1;
    }
    position += next;
  } else {
    BLOCKWISE_NO_UNROLL
    for (int g = 0; g < groups_per_column; ++g) {
      add(in.take_unary(position));
    }
  }
  if (highest > highest_class<Folded>) {
    classes = {0};
    return false;
  }
  sizes += uint64_t(rice_groups) << 32 | uint32_t(plain);
  return true;
}

/// Collective. The tile must be cleared. Advances `cursor` past the section. False, on some thread,
/// if the section is malformed.
template <class Tile, class Team>
[[nodiscard]] BLOCKWISE_INLINE bool read_coefficients(Team& team, const BitReader& in,
                                                      uint32_t& cursor,
                                                      const CoefficientLayout& layout, Tile& tile) {
  using Folded = typename Tile::Folded;
  const Interval columns = share<Tile::Shape::parts>(team);
  const auto is_stored = [&](int column) {
    return (layout.bitmap_words >> (column / 32) & 1) != 0 &&
           (in.word(cursor + layout.bitmap_word_of(column)) >> (column % 32) & 1) != 0;
  };
  const auto high = [](uint64_t pair) { return uint32_t(pair >> 32); };

  // First scan: stored columns in the high half, and ones of the unary section in the low half.
  const UnaryIndex<Team> unary{in, cursor + layout.unary_word(), int(layout.unary_words),
                               tile.word_per_thread()};
  uint64_t own = 0;
  const Interval words = share(team, unary.words);
  for (int i = words.begin; i < words.end; ++i) {
    own += count_ones(in.word(unary.first_word + i));
  }
  for (int column = columns.begin; column < columns.end; ++column) {
    own += uint64_t(is_stored(column)) << 32;
  }
  uint64_t total = 0;
  uint64_t before = team.scan(own, total);
  const uint32_t stored_columns = high(total);
  const auto codes = uint32_t(total);
  if (codes < stored_columns * groups_per_column) {
    return false;
  }
  tile.word_per_thread()[team.rank()] = uint32_t(before);
  team.barrier();

  // Second scan: Rice groups in the high half, and plain bits in the low half.
  bool valid = true;
  const bool has_columns = high(own) > 0;
  uint32_t unary_at = has_columns ? unary.position_after(high(before) * groups_per_column) : 0;
  typename Team::template Owned<ColumnClasses> classes;
  own = 0;
  for (int column = columns.begin; column < columns.end; ++column) {
    classes[column] = {0};
    if (!is_stored(column)) {
      continue;
    }
    valid &= read_classes<Folded>(in, unary_at, classes[column], own);
  }
  before = team.scan(own, total);
  if (codes != stored_columns * groups_per_column + high(total) * group_size) {
    return false;
  }
  uint32_t plain_at = 32 * (cursor + layout.plain_word()) + uint32_t(before);
  cursor += layout.plain_word() + ceil_div(uint32_t(total), 32);
  if (!has_columns) {
    return valid;
  }

  unary_at = unary.position_after(stored_columns * groups_per_column + high(before) * group_size);
  for (int column = columns.begin; column < columns.end; ++column) {
    const ColumnClasses column_classes = classes[column];
    if (column_classes.empty()) {
      continue;
    }
    BLOCKWISE_UNROLL
    for (int g = 0; g < groups_per_column; ++g) {
      if (column_classes[g] != empty_class) {
        Group<Folded> group;
        valid &= read_group(in, column_classes[g], unary_at, plain_at, group);
        tile.set_group(column, g, group);
      }
    }
  }
  return valid;
}

} // namespace blockwise::detail
