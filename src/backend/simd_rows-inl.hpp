// Copies of a row between a field, where its cells may lie apart, and a dense buffer.
#if defined(BLOCKWISE_SIMD_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_ROWS_INL
#undef BLOCKWISE_SIMD_ROWS_INL
#else
#define BLOCKWISE_SIMD_ROWS_INL
#endif

#include "backend/simd_lane-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

/// A vector's worth of cells that lie `Step` apart, and so spread over `Step` parts of a vector's
/// size. Masks leave what lies between them untouched, since other threads may own it.
template <class Tag, int Step> class SpacedCells {
public:
  using T = hn::TFromD<Tag>;

  static HWY_INLINE hn::Vec<Tag> load(const T* first) {
    const auto places = hn::LoadU(Indices(), tables.place_of_cell);
    const auto lane = hn::IndicesFromVec(Tag(), places & hn::Set(Indices(), lanes - 1));
    hn::Vec<Tag> cells = hn::Zero(Tag());
    for (int part = 0; part < Step; ++part) {
      const auto loaded = hn::MaskedLoad(has_cell(part), Tag(), first + part * lanes);
      const auto earlier = hn::RebindMask(Tag(), places < hn::Set(Indices(), part * lanes));
      cells = hn::IfThenElse(earlier, cells, hn::TableLookupLanes(loaded, lane));
    }
    return cells;
  }

  static HWY_INLINE void store(hn::Vec<Tag> cells, T* first) {
    for (int part = 0; part < Step; ++part) {
      const auto cell =
          hn::IndicesFromVec(Tag(), hn::LoadU(Indices(), tables.cell_of_place + part * lanes));
      hn::BlendedStore(hn::TableLookupLanes(cells, cell), has_cell(part), Tag(),
                       first + part * lanes);
    }
  }

private:
  using Indices = hn::RebindToSigned<Tag>;
  static constexpr int lanes = lanes_of<Tag>;

  struct Tables {
    hn::TFromD<Indices> place_of_cell[lanes];
    hn::TFromD<Indices> cell_of_place[Step * lanes];
    hn::TFromD<Indices> past_cell[Step * lanes];
  };
  static constexpr Tables tables = [] {
    Tables made{};
    for (int place = 0; place < Step * lanes; ++place) {
      made.place_of_cell[place / Step] = place / Step * Step;
      made.cell_of_place[place] = place / Step;
      made.past_cell[place] = place % Step;
    }
    return made;
  }();

  static HWY_INLINE auto has_cell(int part) {
    return hn::RebindMask(Tag(), hn::LoadU(Indices(), tables.past_cell + part * lanes) ==
                                     hn::Zero(Indices()));
  }
};

/// Cells up to this far apart move in vectors, and are fetched ahead as whole rows.
inline constexpr int widest_spacing = 4;

/// Copies whole vectors from or to cells that lie apart. Returns how many cells that was.
template <int Step = 2, class Tag, class T>
HWY_NOINLINE int copy_spaced(Tag tag, const T* source, int64_t source_step, T* target,
                             int64_t target_step, int width) {
  if constexpr (Step < widest_spacing) {
    if (source_step * target_step > Step) {
      return copy_spaced<Step + 1>(tag, source, source_step, target, target_step, width);
    }
  }
  int x = 0;
  for (; source_step == Step && x + lanes_of<Tag> <= width; x += lanes_of<Tag>) {
    hn::StoreU(SpacedCells<Tag, Step>::load(source + x * Step), tag, target + x);
  }
  for (; target_step == Step && x + lanes_of<Tag> <= width; x += lanes_of<Tag>) {
    SpacedCells<Tag, Step>::store(hn::LoadU(tag, source + x), target + x * Step);
  }
  return x;
}

/// One of the steps is 1.
template <class Tag, class T>
HWY_INLINE void copy_row(Tag tag, const T* source, int64_t source_step, T* target,
                         int64_t target_step, int width) {
  int x = 0;
  if (source_step == 1 && target_step == 1) {
    for (; x + lanes_of<Tag> <= width; x += lanes_of<Tag>) {
      hn::StoreU(hn::LoadU(tag, source + x), tag, target + x);
    }
  } else if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) {
    x = copy_spaced(tag, source, source_step, target, target_step, width);
  }
  for (; x < width; ++x) {
    target[x * target_step] = source[x * source_step];
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
