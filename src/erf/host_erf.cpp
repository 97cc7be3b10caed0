#include "erf/kernels.hpp"

#include "backend/float_mode.hpp"
#include "backend/simd_targets.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "erf/host_erf.cpp"
#include <hwy/foreach_target.h>

#include "erf/simd_inverse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

/// `count` is a multiple of the lanes.
template <InverseErf Function, class T>
HWY_NOINLINE void invert_vectors(const T* arguments, T* results, int64_t count) {
  const hn::ScalableTag<T> tag;
  for (int64_t i = 0; i < count; i += lanes_of<decltype(tag)>) {
    hn::StoreU(inverse_erf<Function>(hn::LoadU(tag, arguments + i)), tag, results + i);
  }
}

/// Collects cells that do not fill a vector where they lie, from any number of rows.
template <InverseErf Function, class T> class LooseCells {
public:
  void add(const T* argument, T* result, const Offsets& step, int64_t count) {
    while (count > 0) {
      const int taken = int(min<int64_t>(count, capacity - m_count));
      for (int i = 0; i < taken; ++i) {
        m_values[m_count + i] = argument[i * step.source];
      }
      m_runs[m_run_count++] = {result, taken};
      m_count += taken;
      argument += taken * step.source;
      result += taken * step.cell;
      count -= taken;
      if (m_count == capacity) {
        flush(step);
      }
    }
  }

  void flush(const Offsets& step) {
    const int padded = ceil_div(m_count, lanes) * lanes;
    std::fill(m_values + m_count, m_values + padded, T(0.5));
    invert_vectors<Function>(m_values, m_values, padded);
    const T* value = m_values;
    for (int run = 0; run < m_run_count; ++run) {
      const auto [result, count] = m_runs[run];
      for (int i = 0; i < count; ++i) {
        result[i * step.cell] = *value++;
      }
    }
    m_count = m_run_count = 0;
  }

  static constexpr int lanes = lanes_of<hn::ScalableTag<T>>;

private:
  static constexpr int capacity = 256;
  struct Run {
    T* result;
    int count;
  };

  HWY_ALIGN T m_values[capacity];
  Run m_runs[capacity];
  int m_count = 0;
  int m_run_count = 0;
};

template <InverseErf Function, class T> void invert_rows(const ErfJob<T>& job, const Rows& rows) {
  LooseCells<Function, T> loose;
  const Axis row = rows.row();
  const bool contiguous = row.step.cell == 1 && row.step.source == 1;
  const int64_t whole = contiguous ? row.extent / loose.lanes * loose.lanes : 0;
  Rows::Cursor start(rows);
  do {
    const T* arguments = job.arguments + start->source;
    T* results = job.results + start->cell;
    invert_vectors<Function>(arguments, results, whole);
    loose.add(arguments + whole, results + whole, row.step, row.extent - whole);
  } while (start.next());
  loose.flush(row.step);
}

template <class T> void invert_rows(const ErfJob<T>& job, const Rows& rows) {
  with_constant(job.function,
                [&](auto function) { invert_rows<decltype(function)::value>(job, rows); });
}

// Highway exports plain functions only.
void invert_floats(const ErfJob<float>& job, const Rows& rows) { invert_rows(job, rows); }
void invert_doubles(const ErfJob<double>& job, const Rows& rows) { invert_rows(job, rows); }

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(invert_floats);
HWY_EXPORT(invert_doubles);

template <class T> void host::invert_rows(const ErfJob<T>& job, const Rows& rows) {
  const DefaultFloatMode mode;
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(invert_floats)(job, rows);
  } else {
    HWY_DYNAMIC_DISPATCH(invert_doubles)(job, rows);
  }
}

template void host::invert_rows(const ErfJob<float>&, const Rows&);
template void host::invert_rows(const ErfJob<double>&, const Rows&);

} // namespace blockwise::detail
#endif
