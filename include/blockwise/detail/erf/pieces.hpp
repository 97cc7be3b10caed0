// erfcinv(y), for y in (0, 1], is one short polynomial in each piece of the domain.
//
// The core, y > 2^-8, is cut at every half binade, so the bits of y name the piece. Its polynomial
// is in the distance below the upper edge: that is exact, and nothing cancels near y = 1.
// The tail is cut at every half binade of -log2(y), with polynomials in the distance above the
// edge.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

inline constexpr int core_binades = 8;
inline constexpr int core_pieces = 2 * core_binades;
inline constexpr int all_pieces = 32;

/// Each has its own table, since a product with sqrt(2) would round once more.
enum class ErfScale { one, root_two };

/// From the power `FullTerms` on, the lower word of a double is zero and need not be loaded.
template <class T, int Terms, int FullTerms, int LogTerms> struct alignas(128) ErfTables {
  static constexpr int terms = Terms;
  static constexpr int full_terms = FullTerms;
  static constexpr int log_terms = LogTerms;

  /// By scale, power and piece: one power of every piece is a cache line or two for a GPU, and a
  /// register or two for a CPU.
  T pieces[2][Terms][all_pieces];
  T log[LogTerms];
};

template <class T> struct Fitted;

} // namespace blockwise::detail
