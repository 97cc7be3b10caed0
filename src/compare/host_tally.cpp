#include "compare/host_compare.hpp"

#include "backend/simd_targets.hpp"

#include <blockwise/detail/backend/memory_hints.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/host_tally.cpp"
#include <hwy/foreach_target.h>

#include "backend/host_hints.hpp"
#include "backend/simd_partial-inl.hpp"
#include "compare/simd_measure-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

using DoubleTag = hn::ScalableTag<double>;
using Doubles = hn::Vec<DoubleTag>;
constexpr int double_lanes = lanes_of<DoubleTag>;

/// Batches are too short, and their work too long, for the hardware to fetch far enough ahead.
HWY_INLINE void fetch_ahead(const void* cell) {
  constexpr int distance = 4096;
  fetch_early(static_cast<const char*>(cell) + distance);
}

template <class T> HWY_INLINE Doubles widened(const T* cells) {
  const auto values = hn::LoadU(hn::Rebind<T, DoubleTag>(), cells);
  if constexpr (std::is_same_v<T, double>) {
    return values;
  } else if constexpr (std::is_same_v<T, uint32_t>) {
    return as_double<Doubles>(values);
  } else if constexpr (sizeof(T) < 4) {
    return hn::PromoteTo(DoubleTag(), hn::PromoteTo(hn::Rebind<int32_t, DoubleTag>(), values));
  } else {
    return hn::PromoteTo(DoubleTag(), values);
  }
}

template <class Tag, class T> HWY_INLINE hn::Vec<Tag> load_as(Tag tag, const T* cells) {
  if constexpr (std::is_same_v<Tag, DoubleTag>) {
    return widened(cells);
  } else {
    return hn::LoadU(tag, cells);
  }
}

/// What is left of a row, filled up to the lanes of `Tag`.
template <class Tag, class T> struct Rest {
  HWY_ALIGN T cells[lanes_of<Tag>];

  HWY_INLINE Rest(const T* first, int count, T filler) {
    const hn::Rebind<T, Tag> tag;
    hn::Store(load_first(tag, first, count, hn::Set(tag, filler)), tag, cells);
  }
};

/// Calls `visit(expected, actual, values)` for each vector of cells. At the end of a row, the first
/// two are filled up with zeros, which change no measure. `values` repeats an expected one instead,
/// which changes no extreme.
template <class Pair, class Tag, class Visit>
HWY_INLINE void for_each_vector(const Job& job, const Patch& patch, const Visit& visit) {
  using E = typename Pair::Expected;
  using A = typename Pair::Actual;
  for (int row = 0; row < patch.rows; ++row) {
    const E* expected = static_cast<const E*>(job.expected.data) + row * patch.expected_step;
    const A* actual = static_cast<const A*>(job.actual.data) + row * patch.actual_step;
    int i = 0;
    for (; i + lanes_of<Tag> <= patch.length; i += lanes_of<Tag>) {
      fetch_ahead(expected + i);
      fetch_ahead(actual + i);
      visit(expected + i, actual + i, load_as(Tag(), expected + i));
    }
    if (const int count = patch.length - i; count > 0) {
      visit(Rest<Tag, E>(expected + i, count, 0).cells, Rest<Tag, A>(actual + i, count, 0).cells,
            load_as(Tag(), Rest<Tag, E>(expected + i, count, expected[i]).cells));
    }
  }
}

/// A vector of floats goes on as two of doubles, which load faster from memory than from it.
template <Care C, class Tally>
HWY_INLINE void add_floats(Tally& tally, const Rule& rule, const float* expected,
                           const float* actual) {
  const hn::ScalableTag<float> tag;
  constexpr int lanes = lanes_of<decltype(tag)>;
  auto expected_values = hn::LoadU(tag, expected);
  auto actual_values = hn::LoadU(tag, actual);
  HWY_ALIGN uint32_t ulps[lanes];
  HWY_ALIGN float without_nans[2][lanes];
  hn::Store(tally.add_own(expected_values, actual_values), hn::ScalableTag<uint32_t>(), ulps);
  if constexpr (C == Care::some) {
    hn::Store(expected_values, tag, without_nans[0]);
    hn::Store(actual_values, tag, without_nans[1]);
    expected = without_nans[0];
    actual = without_nans[1];
  }
  for (int i = 0; i < lanes; i += double_lanes) {
    tally.add_widened(rule, widened(expected + i), widened(actual + i), widened(ulps + i));
  }
}

/// Returns whether the batch stands. Without `Seconds`, its range has only its ends.
template <class Pair, Care C, bool Seconds>
HWY_NOINLINE bool tally_plain(const Job job, const Patch patch, Batch& batch) {
  constexpr bool in_floats = std::is_same_v<Pair, PlainPair<float, float>>;
  using Tag = std::conditional_t<in_floats, hn::ScalableTag<float>, DoubleTag>;
  PlainTally<hn::Vec<Tag>, Doubles, Pair::spacing, C> tally;
  for_each_vector<Pair, Tag>(job, patch,
                             [&](auto* expected, auto* actual, hn::Vec<Tag> values) HWY_ATTR {
                               if constexpr (in_floats) {
                                 add_floats<C>(tally, job.rule, expected, actual);
                               } else {
                                 tally.add(job.rule, widened(expected), widened(actual));
                               }
                               if constexpr (C == Care::some) {
                                 tally.extremes.add_unless(is_nan(values), values);
                               } else if constexpr (Seconds) {
                                 tally.extremes.add(values, values);
                               } else {
                                 tally.extremes.add_to_ends(values);
                               }
                             });
  batch = tally.batch();
  return tally.stands(job.rule, batch);
}

/// Starts with the least work that would have done for the `batch` before. Returns false if this
/// one needs full care.
template <class Pair>
bool tally_pair(const Job& job, const Patch& patch, const SeenRange& known, Batch& batch) {
  const auto needs_seconds = [&] {
    return batch.range.lowest[0] < known.lowest[1] || batch.range.highest[0] > known.highest[1];
  };
  const Care care = care_for(job.rule, batch);
  bool hopeful = care == Care::none;
  if (hopeful && known.lowest[0] <= known.highest[0] && !needs_seconds()) {
    hopeful = tally_plain<Pair, Care::none, false>(job, patch, batch);
    if (hopeful && !needs_seconds()) {
      return true;
    }
  }
  if (hopeful && tally_plain<Pair, Care::none, true>(job, patch, batch)) {
    return true;
  }
  if constexpr (Pair::is_whole) {
    return false;
  } else {
    return care != Care::full && tally_plain<Pair, Care::some, true>(job, patch, batch);
  }
}

/// A few cells of one array, as Numbers. They are filled up with infinity, which is in no measure.
template <Form F> struct Numbers {
  static constexpr int capacity = 128;
  HWY_ALIGN double main[capacity];
  HWY_ALIGN double rest[capacity];

  template <class T> HWY_INLINE void convert(const T* HWY_RESTRICT cells, int count) {
    for (int i = 0; i < count; i += host::cache_line / int(sizeof(T))) {
      fetch_ahead(cells + i);
    }
    for (int i = 0; i < count; ++i) {
      const Number<double> number = number_of<F>(cells[i]);
      main[i] = number.main;
      if constexpr (F != Form::real) {
        rest[i] = number.rest;
      }
    }
    for (int i = count; i % double_lanes != 0; ++i) {
      main[i] = HUGE_VAL;
      rest[i] = 0;
    }
  }

  HWY_INLINE void load(const Operand& operand, int64_t first, int count) {
    with_type(operand.type, [&](auto zero) HWY_ATTR {
      convert(static_cast<const decltype(zero)*>(operand.data) + first, count);
    });
  }

  HWY_INLINE Number<Doubles> operator[](int i) const {
    return {widened(main + i), F == Form::real ? hn::Zero(DoubleTag()) : widened(rest + i)};
  }
};

template <Form F> HWY_NOINLINE Batch tally_carefully(const Job job, const Patch patch) {
  CarefulTally<F, Doubles> tally;
  Numbers<F> expected;
  Numbers<F> actual;
  for (int row = 0; row < patch.rows; ++row) {
    for (int first = 0; first < patch.length; first += expected.capacity) {
      const int count = min(patch.length - first, expected.capacity);
      expected.load(job.expected, row * patch.expected_step + first, count);
      actual.load(job.actual, row * patch.actual_step + first, count);
      for (int i = 0; i < count; i += double_lanes) {
        tally.add(job.rule, expected[i], actual[i]);
      }
    }
  }
  Batch batch = tally.batch();
  for (const CountOf kind : {left_out, expected_infinities, actual_infinities}) {
    batch.counts[kind] -= patch.rows * (-patch.length & (double_lanes - 1));
  }
  return batch;
}

void tally_patch(const Job& job, const Patch& patch, const SeenRange& known, Batch& batch) {
  bool done = false;
  with_plain_pair(job, [&](auto pair) HWY_ATTR {
    done = tally_pair<decltype(pair)>(job, patch, known, batch);
  });
  if (!done) {
    with_form(job.form, [&](auto form) HWY_ATTR { batch = tally_carefully<form()>(job, patch); });
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(tally_patch);

void comparing::tally_on_host(const Job& job, const Patch& patch, const SeenRange& known,
                              Batch& batch) {
  HWY_DYNAMIC_DISPATCH(tally_patch)(job, patch, known, batch);
}

} // namespace blockwise::detail
#endif
