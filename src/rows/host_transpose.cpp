#include "rows/host_transpose.hpp"

#include "backend/simd_targets.hpp"

#include <blockwise/detail/backend/memory_hints.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rows/host_transpose.cpp"
#include <hwy/foreach_target.h>

#include "backend/simd_partial-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

template <class Word>
HWY_INLINE void transpose_tile(const Transposition& shape, const Word* source, Word* target,
                               int rows, int length) {
  const hn::ScalableTag<Word> tag;
  constexpr int lanes = lanes_of<decltype(tag)>;
  hn::Vec<decltype(tag)> tile[lanes];
  for (int i = 0; i < lanes; ++i) {
    // Lines a stride apart are too many for the hardware to fetch the next rows' share of them.
    const Word* line = source + min(i, length - 1) * shape.source_step;
    fetch_early(line + 2 * lanes);
    tile[i] = load_first(tag, line, rows, hn::Zero(tag));
  }
  unshuffle<lanes, lanes>(tag, tile);
  for (int i = 0; i < lanes; ++i) {
    if (i < rows) {
      fetch_early(target + (i + lanes) * shape.target_step);
      store_first(tile[i], tag, target + i * shape.target_step, length);
    }
  }
}

template <class Word>
HWY_INLINE void transpose_words(const Transposition shape, const Word* source, Word* target) {
  constexpr int lanes = lanes_of<hn::ScalableTag<Word>>;
  for (int64_t row = 0; row < shape.rows; row += lanes) {
    for (int64_t cell = 0; cell < shape.length; cell += lanes) {
      transpose_tile(shape, source + cell * shape.source_step + row,
                     target + row * shape.target_step + cell,
                     int(min<int64_t>(lanes, shape.rows - row)),
                     int(min<int64_t>(lanes, shape.length - cell)));
    }
  }
}

void transpose_cells(const Transposition& shape, const void* source, void* target) {
  if (shape.cell_bytes == 4) {
    transpose_words(shape, static_cast<const uint32_t*>(source), static_cast<uint32_t*>(target));
  } else {
    transpose_words(shape, static_cast<const uint64_t*>(source), static_cast<uint64_t*>(target));
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(transpose_cells);

void transpose(const Transposition& shape, const void* source, void* target) {
  HWY_DYNAMIC_DISPATCH(transpose_cells)(shape, source, target);
}

} // namespace blockwise::detail
#endif
