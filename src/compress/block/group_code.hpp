// The code for a group: eight quantised coefficients, two along x by four along z.
#pragma once

#include "compress/block/bit_stream.hpp"

namespace blockwise::detail {

inline constexpr int group_size = 8;
inline constexpr int groups_per_column = 8;

/// A coefficient's magnitude is `trunc(|c| * scale + rounding)`.
template <class T> struct Quantiser {
  T scale;
  T rounding;
};

// Rounding a little toward zero saves more bits than the added error costs.
inline constexpr double bounded_rounding = 0.42;
inline constexpr double psnr_rounding = 0.45;

/// Coefficients are folded to 0, -1, 1, -2 ... = 0, 1, 2, 3 ...
template <class Folded> using Group = Folded[group_size];

/// A group's class: empty, one coefficient of magnitude 1, or a Rice code with k = class - 2.
inline constexpr int empty_class = 0;
inline constexpr int single_class = 1;
inline constexpr int first_rice_class = 2;
template <class Folded>
inline constexpr int highest_class = first_rice_class + (sizeof(Folded) == 4 ? 28 : 52);

/// The low bits of Rice codes, and the place of a single coefficient, are written plainly.
BLOCKWISE_INLINE int plain_bits(int group_class) {
  return group_class == single_class ? 4 : group_size * max(group_class - first_rice_class, 0);
}

// Packed at two bits a value, a single group is a word with one bit set, and its code is the place
// of that bit. So singles share the path of the Rice codes, and GPU threads do not diverge.
inline constexpr int single_width = 2;
inline constexpr int half_group = group_size / 2;
inline constexpr int widest_packed = 32 / half_group;

template <class Bits> struct GroupSize {
  Bits group_class;
  Bits unary_bits;
};

/// A group that is not empty, ready to be written. The halves hold nothing if k is too wide.
template <class Bits> struct PackedGroup {
  Bits unary_codes;
  Bits halves[2];
};

/// `value(i)` is called only for a group that is too wide to be packed.
template <class Bits, class Value, class Writer>
BLOCKWISE_INLINE void write_group(int group_class, const PackedGroup<Bits>& packed, Value value,
                                  Writer& unary, Writer& plain) {
  const bool single = group_class == single_class;
  const int k = group_class - first_rice_class;
  const auto codes = uint32_t(packed.unary_codes);
  unary.put(single ? 0U : codes, single ? 0 : bit_width(codes));
  if (k <= widest_packed) {
    const auto low = uint32_t(packed.halves[0]);
    const auto high = uint32_t(packed.halves[1]);
    plain.put(single ? uint32_t(trailing_zeros(low | high << 8)) : low,
              single ? 4 : half_group * k);
    plain.put(single ? 0U : high, single ? 0 : half_group * k);
  } else {
    BLOCKWISE_UNROLL
    for (int i = 0; i < group_size; ++i) {
      plain.put(Bits(value(i) & low_bits<Bits>(k)), k);
    }
  }
}

/// The class must not be empty. False if the unary codes are malformed.
template <class Folded>
[[nodiscard]] BLOCKWISE_INLINE bool read_group(const BitReader& in, int group_class,
                                               uint32_t& unary_at, uint32_t& plain_at,
                                               Group<Folded>& group) {
  const bool single = group_class == single_class;
  const int k = single ? single_width : group_class - first_rice_class;
  if (k <= widest_packed) {
    uint32_t halves[2] = {in.peek(plain_at), in.peek(plain_at + half_group * k)};
    plain_at += plain_bits(group_class);
    if (single) {
      halves[0] = 1U << (halves[0] & 15);
      halves[1] = halves[0] >> 8;
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < group_size; ++i) {
      group[i] = halves[i / half_group] & low_bits(k);
      halves[i / half_group] >>= k;
    }
  } else {
    BLOCKWISE_UNROLL
    for (Folded& value : group) {
      value = in.take<Folded>(plain_at, k);
    }
  }
  // The top byte stands in for missing codes, so that the search for a one always ends.
  uint32_t codes = (single ? low_bits(group_size) : in.peek(unary_at)) | 0xFF000000U;
  int next = 0;
  BLOCKWISE_UNROLL
  for (Folded& value : group) {
    const int one = trailing_zeros(codes);
    codes &= codes - 1;
    value += Folded(one - next) << k;
    next = one + 1;
  }
  unary_at += single ? 0 : next;
  return next < 24;
}

/// A column's classes are coded from its last group to its first, each against the one before.
/// They mostly rise that way, so a rise gets the shorter code.
BLOCKWISE_INLINE int class_code(int group_class, int previous) {
  const int rise = group_class - previous;
  return rise > previous ? group_class : max(2 * rise - 1, -2 * rise);
}

BLOCKWISE_INLINE int class_from_code(int code, int previous) {
  return code > 2 * previous ? code : previous - ((code >> 1) ^ -(code & 1));
}

/// The classes of a column's groups, a byte each.
struct ColumnClasses {
  uint64_t bytes;

  [[nodiscard]] BLOCKWISE_INLINE int operator[](int group) const {
    return int(bytes >> (8 * group) & 0xFF);
  }
  BLOCKWISE_INLINE void set(int group, int group_class) {
    bytes |= uint64_t(group_class) << (8 * group);
  }
  [[nodiscard]] BLOCKWISE_INLINE bool empty() const { return bytes == 0; }
};

} // namespace blockwise::detail
