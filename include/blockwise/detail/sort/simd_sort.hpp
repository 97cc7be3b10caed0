// The compiled CPU sort of numbers, which uses the widest vectors that the machine has.
#pragma once

#include <blockwise/detail/sort/merge.hpp>

namespace blockwise::detail::sorting {

/// Lists up to this length are sorted several at a time, one in each lane of a vector.
inline constexpr int64_t longest_across_lanes = 4096;

struct alignas(64) WidestVector {
  char bytes[64];
};

/// The vectors that `sort_words` needs for lists up to this length.
constexpr int64_t vectors_for(int64_t longest) { return min(longest, longest_across_lanes) + 16; }

inline constexpr int most_lists_at_once = 512;

/// Sorts each list, of two words or more, by the ordinals of its words.
void sort_words(const Buffer<int32_t>* lists, int count, const Encoding<int32_t>& encoding,
                WidestVector* vectors);
void sort_words(const Buffer<int64_t>* lists, int count, const Encoding<int64_t>& encoding,
                WidestVector* vectors);

} // namespace blockwise::detail::sorting
