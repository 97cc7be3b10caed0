// Writes a tile's quantised coefficients: a bitmap of the columns that have any, then all unary
// codes (classes, then quotients), then all plain bits.
#pragma once

#include "compress/block/block_ref.hpp"
#include "compress/block/group_code.hpp"
#include "compress/block/payload_header.hpp"

namespace blockwise::detail {

/// Three bit counts in one word, so that one scan adds them all.
struct SectionSizes {
  uint64_t packed;

  BLOCKWISE_INLINE static SectionSizes of(int classes, int quotients, int plain) {
    return {uint64_t(classes) | uint64_t(quotients) << 21 | uint64_t(plain) << 42};
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t classes() const {
    return uint32_t(packed) & low_bits(21);
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t quotients() const {
    return uint32_t(packed >> 21) & low_bits(21);
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t plain() const { return uint32_t(packed >> 42); }
};

template <class Tile>
BLOCKWISE_INLINE ColumnClasses classify_column(const Tile& tile, int column, SectionSizes& sizes) {
  ColumnClasses classes{0};
  const uint32_t occupied = tile.occupied_groups(column);
  if (occupied == 0) {
    return classes;
  }
  int class_bits = 0;
  int quotient_bits = 0;
  int plain = 0;
  int previous = empty_class;
  // Unrolled, the code for doubles would outgrow a GPU's instruction cache.
  [[maybe_unused]] constexpr int unrolled =
      sizeof(typename Tile::Value) == 4 ? groups_per_column : 1;
  BLOCKWISE_UNROLL_BY(unrolled)
  for (int g = groups_per_column - 1; g >= 0; --g) {
    int group_class = empty_class;
    if ((occupied >> g & 1) != 0) {
      const auto size = tile.group_size_of(column, g);
      group_class = int(size.group_class);
      quotient_bits += int(size.unary_bits);
      plain += plain_bits(group_class);
      classes.set(g, group_class);
    }
    class_bits += class_code(group_class, previous) + 1;
    previous = group_class;
  }
  sizes.packed += SectionSizes::of(class_bits, quotient_bits, plain).packed;
  return classes;
}

/// Collective.
template <class Tile, class Team>
BLOCKWISE_INLINE CoefficientLayout write_coefficients(Team& team, const Tile& tile,
                                                      Payload& payload) {
  const Interval columns = share<Tile::Shape::parts>(team);
  typename Team::template Owned<ColumnClasses> classes;
  SectionSizes own{0};
  uint32_t bitmap_words = 0;
  for (int column = columns.begin; column < columns.end; ++column) {
    classes[column] = classify_column(tile, column, own);
    bitmap_words |= uint32_t(!classes[column].empty()) << (column / 32);
  }
  bitmap_words = team.unite(bitmap_words);
  SectionSizes total{0};
  const SectionSizes before{team.scan(own.packed, total.packed)};
  const CoefficientLayout layout{bitmap_words, ceil_div(total.classes() + total.quotients(), 32)};
  uint32_t* out = payload.append(team, int(layout.plain_word() + ceil_div(total.plain(), 32)));
  if (out == nullptr || own.packed == 0) {
    return layout;
  }

  uint32_t class_at = 32 * layout.unary_word() + before.classes();
  BitWriter<Team> class_codes(out, class_at);
  BitWriter<Team> quotients(out, 32 * layout.unary_word() + total.classes() + before.quotients());
  BitWriter<Team> plain(out, 32 * layout.plain_word() + before.plain());
  for (int column = columns.begin; column < columns.end; ++column) {
    const ColumnClasses column_classes = classes[column];
    if (column_classes.empty()) {
      continue;
    }
    Team::merge_if(true, out + layout.bitmap_word_of(column), 1U << (column % 32));
    int previous = empty_class;
    BLOCKWISE_UNROLL
    for (int g = groups_per_column - 1; g >= 0; --g) {
      class_at += class_code(column_classes[g], previous);
      class_codes.set(class_at++);
      previous = column_classes[g];
    }
    BLOCKWISE_NO_UNROLL
    for (int g = 0; g < groups_per_column; ++g) {
      if (column_classes[g] != empty_class) {
        tile.write(column, g, column_classes[g], quotients, plain);
      }
    }
  }
  class_codes.finish();
  quotients.finish();
  plain.finish();
  return layout;
}

} // namespace blockwise::detail
