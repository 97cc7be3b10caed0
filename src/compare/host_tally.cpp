#include "compare/host_compare.hpp"

#include "backend/simd_targets.hpp"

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
  __builtin_prefetch(static_cast<const char*>(cell) + distance);
}

HWY_INLINE Doubles widened(const double* cells) { return hn::LoadU(DoubleTag(), cells); }
HWY_INLINE Doubles widened(const float* cells) {
  return hn::PromoteTo(DoubleTag(), hn::LoadU(hn::Rebind<float, DoubleTag>(), cells));
}

template <class Tally, class T>
HWY_INLINE void add_vector(Tally& tally, const Rule& rule, const T* expected, const T* actual) {
  const hn::ScalableTag<T> tag;
  tally.add_own(hn::LoadU(tag, expected), hn::LoadU(tag, actual));
  for (int i = 0; i < lanes_of<decltype(tag)>; i += double_lanes) {
    tally.add_widened(rule, widened(expected + i), widened(actual + i));
  }
}

/// Calls `whole(expected, actual)` for each vector of cells, and `part(expected, actual, count)`
/// for what is left of a row.
template <class T, class Whole, class Part>
HWY_INLINE void for_each_vector(const Job& job, const Patch& patch, const Whole& whole,
                                const Part& part) {
  constexpr int lanes = lanes_of<hn::ScalableTag<T>>;
  for (int row = 0; row < patch.rows; ++row) {
    const T* expected = static_cast<const T*>(job.expected.data) + row * patch.expected_step;
    const T* actual = static_cast<const T*>(job.actual.data) + row * patch.actual_step;
    int i = 0;
    for (; i + lanes <= patch.length; i += lanes) {
      whole(expected + i, actual + i);
    }
    if (i < patch.length) {
      part(expected + i, actual + i, patch.length - i);
    }
  }
}

template <class T> HWY_NOINLINE ValueRange range_of(const Job& job, const Patch patch) {
  const hn::ScalableTag<T> tag;
  Extremes<hn::Vec<decltype(tag)>> extremes;
  for_each_vector<T>(
      job, patch,
      [&](const T* expected, const T* /*actual*/)
          HWY_ATTR { extremes.add(hn::LoadU(tag, expected), hn::LoadU(tag, expected)); },
      [&](const T* expected, const T* /*actual*/, int count) HWY_ATTR {
        const auto values = load_first(tag, expected, count, hn::Set(tag, expected[0]));
        extremes.add(values, values);
      });
  return extremes.range();
}

/// Returns whether the batch stands.
template <class T>
HWY_NOINLINE bool tally_plain(const Job job, const Patch patch, const ValueRange& known,
                              Batch& batch) {
  const hn::ScalableTag<T> tag;
  PlainTally<hn::Vec<decltype(tag)>, Doubles> tally;
  for_each_vector<T>(
      job, patch,
      [&](const T* expected, const T* actual) HWY_ATTR {
        fetch_ahead(expected);
        fetch_ahead(actual);
        add_vector(tally, job.rule, expected, actual);
        tally.extremes.add_to_ends(hn::LoadU(tag, expected));
      },
      [&](const T* expected, const T* actual, int count) HWY_ATTR {
        // Pairs of zeros change nothing but the extremes.
        HWY_ALIGN T last[2][lanes_of<decltype(tag)>];
        hn::Store(load_first(tag, expected, count, hn::Zero(tag)), tag, last[0]);
        hn::Store(load_first(tag, actual, count, hn::Zero(tag)), tag, last[1]);
        add_vector(tally, job.rule, last[0], last[1]);
        tally.extremes.add_to_ends(load_first(tag, expected, count, hn::Set(tag, expected[0])));
      });
  batch = tally.batch();
  if (!tally.stands(job.rule, batch)) {
    return false;
  }
  // Few batches reach beyond the second values so far, and only those need their own.
  if (batch.range.lowest < known.second_lowest || batch.range.highest > known.second_highest) {
    batch.range = range_of<T>(job, patch);
  }
  return true;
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

void tally_patch(const Job& job, const Patch& patch, const ValueRange& known, Batch& batch) {

  const bool done =
      was_plain(job.rule, batch) &&
      (job.is_plain(DType::float32)
           ? tally_plain<float>(job, patch, known, batch)
           : job.is_plain(DType::float64) && tally_plain<double>(job, patch, known, batch));
  if (!done) {
    with_form(job.form, [&](auto form) HWY_ATTR { batch = tally_carefully<form()>(job, patch); });
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(tally_patch);

void comparing::tally_on_host(const Job& job, const Patch& patch, const ValueRange& known,
                              Batch& batch) {
  HWY_DYNAMIC_DISPATCH(tally_patch)(job, patch, known, batch);
}

} // namespace blockwise::detail
#endif
