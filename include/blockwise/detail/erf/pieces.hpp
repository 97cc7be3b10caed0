// erfcinv(y), for y in (0, 1], is one short polynomial in each of 32 pieces.
//
// The core, the upper binades of y, is cut at every half binade, so the bits of y name the piece.
// Its polynomial is in the distance below the upper edge: that is exact, and nothing cancels near
// y = 1. The tail is cut at every half binade of -log2(y), with polynomials in the distance above
// the lower edge. The tail's pieces come first, and the one that ends at y = 1 comes last.
#pragma once

#include <blockwise/detail/erf/real_format.hpp>

namespace blockwise::detail {

inline constexpr int all_pieces = 32;

/// Each has its own table, since a product with sqrt(2) would round once more.
enum class ErfScale { one, root_two };

/// From the power `FullTerms` on, the lower word of a double is zero and need not be loaded.
template <class T, int CoreBinades, int Terms, int FullTerms, int LogTerms> struct ErfTables {
  static constexpr int core_binades = CoreBinades;
  static constexpr int terms = Terms;
  static constexpr int full_terms = FullTerms;
  static constexpr int log_terms = LogTerms;

  T pieces[2][Terms][all_pieces]; ///< by scale, power and piece
  struct Log {
    T at[LogTerms];
  } log;
};

template <class T> struct Fitted;

/// A piece is named by a key, which in the core is the bits of its edge.
template <class T> struct PieceKeys {
  using Bits = UnsignedOf<T>;
  static constexpr int shift = RealFormat<T>::fraction_bits - 1;
  static constexpr Bits step = Bits(1) << shift;
  static constexpr Bits first = RealFormat<T>::one - (all_pieces - 1) * step;
};

} // namespace blockwise::detail
