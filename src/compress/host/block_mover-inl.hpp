// Moves blocks between a field and a tile in a CPU core's cache.
#if defined(BLOCKWISE_BLOCK_MOVER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_BLOCK_MOVER_INL
#undef BLOCKWISE_BLOCK_MOVER_INL
#else
#define BLOCKWISE_BLOCK_MOVER_INL
#endif

#include "backend/host_hints.hpp"
#include "backend/simd_rows-inl.hpp"
#include "compress/block/block_ref.hpp"
#include "compress/block/scalar_math.hpp"
#include "compress/block/tolerance.hpp"
#include "rows/host_transpose.hpp"

#include <blockwise/detail/backend/memory_hints.hpp>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

#include "compress/block/lane_math.inc"

template <class T, class Shape> class BlockMover {
public:
  // A cache line of padding keeps the values of a line along z out of one another's cache sets.
  static constexpr int plane = Shape::x * Shape::y + 64 / int(sizeof(T));

  static constexpr int at(int y, int z) { return y * Shape::x + z * plane; }

  host::Lookahead& ahead() { return m_ahead; }

  /// The next block comes into cache while this one is transformed.
  template <class Queue> void look_ahead(const Queue& queue) {
    m_in_cache = std::exchange(m_expects, false) && m_ahead.done();
    m_ahead = {};
    if (const auto* ticket = queue.upcoming(); ticket != nullptr && ticket->block.stride[0] == 1) {
      const auto& block = ticket->block;
      m_expects = true;
      constexpr bool flat = Shape::y == 1;
      m_ahead = {&block[{0, 0, 0}], block.stride[flat ? 2 : 1], block.stride[2],
                 block.extent[0],   block.extent[flat ? 2 : 1], flat ? 1 : block.extent[2],
                 flat ? 2.F : 3.F};
    }
  }

  Span<T> load(const BlockRef<const T, Shape>& block, T* tile) const {
    const T filler = block[block.last_cell()];
    const V start = splat<V>(filler);
    SpanLanes<V> spans[2] = {{start, start, hn::Zero(tag)}, {start, start, hn::Zero(tag)}};
    const bool dense = block.whole && block.stride[0] == 1;
    const int rows = block.extent[1];
    const int64_t row_step = block.stride[1];
    for (int z = 0; z < block.extent[2]; ++z) {
      T* copy = tile + at(0, z);
      const T* row = &block[{0, 0, z}];
      for (int y = 0; !dense && y < rows; ++y) {
        const int width = block.window.in_row(y, z).end;
        copy_row(tag, row + y * row_step, block.stride[0], copy + at(y, 0), 1, width);
        std::fill(copy + at(y, 0) + width, copy + at(y + 1, 0), filler);
      }
      const int64_t step = dense ? row_step : Shape::x;
      row = dense ? row : copy;
      for (int y = 0; y < rows; ++y, row += step, copy += Shape::x) {
        if (!m_in_cache) {
          prefetch_row(block, y, z);
        }
        for (int x = 0; x < Shape::x; x += lanes) {
          const V value = hn::LoadU(tag, row + x);
          spans[x / lanes % 2].include(value);
          hn::Store(value, tag, copy + x);
        }
      }
    }
    if (!hn::AllTrue(tag, spans[0].probe == spans[1].probe)) {
      return {-T(INFINITY), T(INFINITY)};
    }
    return {hn::GetLane(hn::MinOfLanes(tag, smaller(spans[0].low, spans[1].low))),
            hn::GetLane(hn::MaxOfLanes(tag, larger(spans[0].high, spans[1].high)))};
  }

  /// With a `RowStep` of 0, every row gets the first row of `values`.
  template <int RowStep> void store(const BlockRef<T, Shape>& block, const T* values) const {
    if (block.stride[2] == 1 && store_transposed(block, values, RowStep)) {
      return;
    }
    const bool dense = block.whole && block.stride[0] == 1;
    for (int z = block.window.along[2].begin; z < block.window.along[2].end; ++z) {
      for (int y = block.window.along[1].begin; y < block.window.along[1].end; ++y) {
        const T* row = values + RowStep * at(y, z);
        if (!m_in_cache) {
          prefetch_row(block, y, z);
        }
        if (dense) {
          copy_row(tag, row, 1, &block[{0, y, z}], 1, Shape::x);
        } else if (const Interval xs = block.window.in_row(y, z); xs.begin < xs.end) {
          copy_row(tag, row + xs.begin, 1, &block[{xs.begin, y, z}], block.stride[0],
                   xs.end - xs.begin);
        }
      }
    }
  }

private:
  using Tag = hn::CappedTag<T, 16>;
  using V = hn::Vec<Tag>;
  static constexpr Tag tag{};
  static constexpr int lanes = lanes_of<Tag>;

  /// Rows are too short and too far apart for the hardware to foresee.
  template <class U> static void prefetch_row(const BlockRef<U, Shape>& block, int y, int z) {
    constexpr int planes_ahead = Shape::y > 1 ? 1 : 8;
    for (int x = 0; x < Shape::x && z + planes_ahead < block.window.along[2].end;
         x += host::cache_line / int(sizeof(T))) {
      fetch_early(&block[{x, y, z + planes_ahead}]);
    }
  }

  /// Into a field of the other layout. A run never gets here, since its z steps over whole rows.
  static bool store_transposed(const BlockRef<T, Shape>& block, const T* values, int row_step) {
    const auto& [xs, ys, zs] = block.window.along;
    const Transposition shape{sizeof(T), xs.end - xs.begin, zs.end - zs.begin, row_step * plane,
                              block.stride[0]};
    for (int y = ys.begin; y < ys.end && shape.suits_tiles(); ++y) {
      transpose(shape, values + row_step * at(y, zs.begin) + xs.begin,
                &block[{xs.begin, y, zs.begin}]);
    }
    return shape.suits_tiles();
  }

  host::Lookahead m_ahead;
  bool m_expects = false;  ///< the lookahead has a block
  bool m_in_cache = false; ///< it brought in all of this one
};

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
