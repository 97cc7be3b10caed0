// Encodes one block. The tile does the arithmetic, in GPU registers or in CPU vectors.
#pragma once

#include "compress/block/coefficient_writer.hpp"
#include "compress/block/scalar_math.hpp"
#include "compress/block/smoothing.hpp"

namespace blockwise::detail {

/// For each row of a strip: whether the restored value misses the bound, on which side, and whether
/// it still does after a nudge.
struct Misses {
  uint64_t missed;
  uint64_t too_high;
  uint64_t missed_after_nudge;

  BLOCKWISE_INLINE void add_hopeless(uint64_t rows) {
    missed |= rows;
    missed_after_nudge |= rows;
  }
};

/// Data must not come back looking like a gap in it, whether it is nudged or not.
template <class T>
BLOCKWISE_INLINE bool may_become_fill(T value, const PayloadHeader<T>& header, T fill) {
  const T restored = scalar::denormalise(value, header.centre, header.step);
  return restored == fill || restored + header.nudge() == fill || restored - header.nudge() == fill;
}

/// A tile reports distortion as a sum of whole multiples of this, so that its order is immaterial.
inline constexpr int distortion_units = 1024;

/// Without `WithLattice`, the code for lattice mode is left out.
template <class Tile, bool WithLattice> class BlockEncoder {
public:
  using T = typename Tile::Value;
  using Shape = typename Tile::Shape;
  using Team = typename Tile::Team;
  using Block = BlockRef<const T, Shape>;

  /// `spare` has room for a tile, and `out` for the block's values.
  BLOCKWISE_INLINE BlockEncoder(Team& team, Tile& tile, const Block& block,
                                const Tolerance<T>& tolerance, T* spare, uint32_t* out)
      : m_team(team), m_tile(tile), m_block(block), m_tolerance(tolerance), m_spare(spare),
        m_out(out), m_payload(out, PayloadHeader<T>::words, raw_words()) {}

  /// Collective. Fills in all of the entry but the offset of a payload.
  BLOCKWISE_INLINE IndexEntry encode() {
    Span<T> span{};
    BLOCKWISE_NO_UNROLL
    for (bool first = true;; first = false) { // a loop, so that the large load is compiled once
      span = m_tile.load(m_team, source());
      if (!first || !m_tolerance.may_span_special(span)) {
        break;
      }
      if (m_tolerance.bound == 0 && !may_be_few_valued(span)) {
        return store_raw();
      }
      write_masks(m_team, m_block, m_tolerance, m_payload, m_special);
      if (m_special.uniform) {
        return constant(m_block[{0, 0, 0}]);
      }
      if (m_special.count == m_block.cells) {
        return finish();
      }
      if (m_special.count > 0) {
        smooth_over_specials(m_team, m_block, m_tolerance, m_spare);
        m_smoothed.set([&] { return m_block.template in_tile<const T>(m_spare); });
      }
    }
    if (!choose_centre(span) || m_header.centre == m_tolerance.named_fill) {
      encode_coefficients(span);
    } else if (m_special.count == 0) {
      return constant(m_header.centre);
    }
    return finish();
  }

private:
  [[nodiscard]] BLOCKWISE_INLINE int raw_words() const { return m_block.cells * words_of<T>; }

  [[nodiscard]] BLOCKWISE_INLINE bool lattice() const { return WithLattice && m_tolerance.lattice; }

  [[nodiscard]] BLOCKWISE_INLINE const Block& source() {
    return m_special.count > 0 ? *m_smoothed : m_block;
  }

  /// Returns whether the centre can stand for every value of the span.
  BLOCKWISE_INLINE bool choose_centre(const Span<T>& span) {
    const T bound = m_tolerance.bound;
    m_header.lattice = lattice();
    if (lattice()) {
      m_header.centre = on_lattice(span.centre());
      return on_lattice(span.low) == on_lattice(span.high);
    }
    m_header.centre = span.centre();
    if (m_header.centre == m_tolerance.named_fill) {
      m_header.centre += bound / 64; // or quiet data would come back as the fill value
    }
    return span.high - m_header.centre < bound && m_header.centre - span.low < bound;
  }

  [[nodiscard]] BLOCKWISE_INLINE T on_lattice(T value) const {
    return scalar::on_lattice(value, 2 * m_tolerance.bound, T(0.5) / m_tolerance.bound);
  }

  /// What is written for a cell whose value is stored whole. On a lattice it is the value that the
  /// cell would decode to anyway, so that the result does not depend on how the block is coded.
  [[nodiscard]] BLOCKWISE_INLINE T stored_value(Cell cell) const {
    const T value = m_block[cell];
    if (!lattice() || m_tolerance.is_special(value)) {
      return value;
    }
    const T rounded = on_lattice(value);
    return rounded == m_tolerance.named_fill ? value : rounded;
  }

  /// Without loss only masks can shrink a block, and looking for them is slow.
  [[nodiscard]] BLOCKWISE_INLINE bool may_be_few_valued(const Span<T>& span) const {
    const T first = m_block[{0, 0, 0}];
    return span.peak() > largest_finite<T> || m_tolerance.spans_fill(span) || first == span.low ||
           first == span.high || first == m_block[m_block.last_cell()];
  }

  BLOCKWISE_INLINE static IndexEntry constant(T value) {
    return {bit_cast<UnsignedOf<T>>(value), 0, BlockKind::constant};
  }

  BLOCKWISE_INLINE IndexEntry store_raw() {
    m_team.barrier();
    m_block.for_each_cell(m_team, [&](Cell cell) {
      write_value(m_out + m_block.order_of(cell) * words_of<T>, stored_value(cell));
    });
    return {0, uint32_t(raw_words()), BlockKind::raw};
  }

  BLOCKWISE_INLINE void encode_coefficients(const Span<T>& span) {
    const T bound = m_tolerance.bound;
    const T fill = m_tolerance.named_fill;
    const bool near_fill = fill >= span.low - 8 * bound && fill <= span.high + 8 * bound;
    // The pointwise check also guards the PSNR where rounding, overflow or masks could spoil it.
    const bool checked = m_tolerance.checked || near_fill || m_special.count > 0 ||
                         span.peak() * (16 * epsilon<T>) > bound ||
                         span.peak() > largest_finite<T> / 16;
    m_header.step = bound * (checked ? T(2) : psnr_step);
    m_tile.forward(m_header.centre, T(1) / m_header.step, m_block.extent);
    const T growth = checked ? T(1) : psnr_growth();
    m_header.step *= growth;
    m_tile.quantise({T(1) / growth, T(checked ? bounded_rounding : psnr_rounding)});
    m_header.coefficients = write_coefficients(m_team, m_tile, m_payload);
    if (checked && !m_payload.too_large()) {
      correct_misses(near_fill);
    }
  }

  // With many coefficients above the step, each has a squared error of 0.09 steps squared, and the
  // inverse transform enlarges that by 1.2 for noise; 1.5 allows for structured errors. That gives
  // this step, in units of the RMS error.
  static constexpr T dense_distortion = T(0.09);
  static constexpr T psnr_step = T(2.72);

  /// In a smooth block most coefficients lie far below the step, so the step can be longer. The
  /// distortion grows more slowly than the step's square, which leaves a margin.
  BLOCKWISE_INLINE T psnr_growth() {
    const T allowed = T(m_block.cells) * (dense_distortion * distortion_units);
    const T headroom = allowed / T(1 + m_team.sum(m_tile.distortion()));
    return headroom < 1 ? headroom : min(T(2), scalar::square_root(headroom));
  }

  /// Decodes the block as the decoder will, and mends each value that misses the bound.
  BLOCKWISE_INLINE void correct_misses(bool near_fill) {
    typename Team::template Owned<Misses> misses;
    typename Team::template Owned<uint64_t> nudged;
    m_tile.check(source(), m_header, m_tolerance.bound, near_fill ? m_tolerance.named_fill : T(NAN),
                 misses);
    const Interval strips = share<Shape::parts>(m_team);
    for (int strip = strips.begin; strip < strips.end; ++strip) {
      const uint64_t missed = misses[strip].missed & ~m_special.all[strip] &
                              (m_block.whole ? ~uint64_t(0) : m_block.window.in_strip(strip));
      nudged[strip] = missed & ~misses[strip].missed_after_nudge;
      m_special.unmasked[strip] |= missed & misses[strip].missed_after_nudge;
    }
    m_header.nudges =
        CellList<Shape, true>::write(m_team, nudged, m_payload, [&](int strip, int row) {
          return misses[strip].too_high >> row & 1;
        });
  }

  BLOCKWISE_INLINE IndexEntry finish() {
    m_header.masks = m_special.masks;
    m_header.exact_values = CellList<Shape, false, words_of<T>>::write(
        m_team, m_special.unmasked, m_payload,
        [&](int strip, int row) { return stored_value(cell_at<Shape>(strip, row)); });
    if (m_payload.too_large()) {
      return store_raw();
    }
    if (m_team.rank() == 0) {
      m_header.write(m_out);
    }
    return {0, uint32_t(m_payload.size()), BlockKind::coded};
  }

  Team& m_team;
  Tile& m_tile;
  const Block& m_block;
  const Tolerance<T>& m_tolerance;
  T* m_spare;
  uint32_t* m_out;
  Payload m_payload;
  PayloadHeader<T> m_header{};
  SpecialCells<T, Team> m_special;
  typename Team::template Common<Block> m_smoothed;
};

} // namespace blockwise::detail
