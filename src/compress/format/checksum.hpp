#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

/// A checksum is the sum of these terms, so any number of threads can compute it in any order. A
/// term is a bijection of its word, so damage within one word is always found.
BLOCKWISE_INLINE uint32_t checksum_term(uint32_t word, uint32_t position) {
  uint32_t mixed = (word + (position + 1) * 0x9E3779B9U) * 0x2C1B3C6DU;
  mixed = (mixed ^ (mixed >> 15)) * 0x297A2D39U;
  return mixed ^ (mixed >> 15);
}

BLOCKWISE_INLINE uint32_t checksum(const uint32_t* words, uint64_t count) {
  uint32_t sum = 0;
  for (uint64_t i = 0; i < count; ++i) {
    sum += checksum_term(words[i], uint32_t(i));
  }
  return sum;
}

/// Collective. Also calls `visit(position, word)` for each word, on some thread.
template <class Team, class Visit>
BLOCKWISE_INLINE uint32_t team_checksum(Team& team, const uint32_t* words, uint32_t count,
                                        Visit visit) {
  constexpr int batch = Team::size > 1 ? 10 : 1; // loads that a GPU thread has in flight
  uint32_t sum = 0;
  BLOCKWISE_NO_UNROLL
  for (uint32_t first = team.rank(); first < count; first += batch * Team::size) {
    uint32_t loaded[batch];
    BLOCKWISE_UNROLL
    for (int n = 0; n < batch; ++n) {
      loaded[n] = first + n * Team::size < count ? (words + first)[n * Team::size] : 0;
    }
    BLOCKWISE_UNROLL
    for (int n = 0; n < batch && first + n * Team::size < count; ++n) {
      visit(first + n * Team::size, loaded[n]);
      sum += checksum_term(loaded[n], first + n * Team::size);
    }
  }
  return team.sum(sum);
}

} // namespace blockwise::detail
