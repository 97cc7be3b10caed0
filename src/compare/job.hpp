// One pass over two arrays: what it is given, and what it finds.
#pragma once

#include "compare/runs.hpp"
#include "compare/totals.hpp"
#include "dtype/dtype.hpp"

#include <cfloat>

namespace blockwise::detail::comparing {

/// What the `main` and the `rest` of a Number are.
enum class Form : uint8_t {
  real,    ///< the value, and zero
  wide,    ///< the nearest double to a 64-bit integer, and what that misses
  complex, ///< the real and the imaginary part
};

/// The values that ulps count.
enum class Spacing : uint8_t { whole, single, twice };

constexpr Spacing spacing_of(DType expected, DType actual) {
  const auto either_has = [=](int digits) {
    return dtype_facts[int(expected)].digits == digits || dtype_facts[int(actual)].digits == digits;
  };
  return either_has(FLT_MANT_DIG)   ? Spacing::single
         : either_has(DBL_MANT_DIG) ? Spacing::twice
                                    : Spacing::whole;
}

template <class V> struct Number {
  V main;
  V rest;
};

/// A pair is a mismatch if it breaks either limit.
struct Rule {
  double atol = HUGE_VAL;
  double rtol = 0;
  double ulps = HUGE_VAL;
  bool nans_equal = false;
  Spacing spacing = Spacing::twice;
  /// Powers of two that keep sums and squares within the range of a double.
  double error_scale = 1;
  double size_scale = 1;
};

struct Operand {
  const void* data;
  DType type;

  [[nodiscard]] Operand from(int64_t cell) const {
    return {static_cast<const char*>(data) + cell * facts_of(type).bytes, type};
  }
};

struct Job {
  Operand expected;
  Operand actual;
  Form form;
  Rule rule;
};

/// What a batch asks of its tally. Each step costs speed.
enum class Care : uint8_t {
  none,
  some, ///< for NaNs that match, and distances beyond the limit in ulps
  full, ///< for other NaNs, infinities and overflow
};

/// The next batch probably needs the same.
BLOCKWISE_INLINE Care care_for(const Rule& rule, const Batch& batch) {
  const int special = batch.counts[left_out];
  if (!batch.is_finite() || special != (rule.nans_equal ? batch.counts[expected_nans] : 0)) {
    return Care::full;
  }
  return special > 0 || batch.ulps > rule.ulps ? Care::some : Care::none;
}

/// Two types that have tallies of their own, which know them at compile time.
template <class E, class A> struct PlainPair {
  using Expected = E;
  using Actual = A;
  static constexpr Spacing spacing = spacing_of(dtype_of<E>, dtype_of<A>);
  /// Integers of up to 32 bits never need care.
  static constexpr bool is_whole = spacing == Spacing::whole;
};

/// Calls `visit` with the job's PlainPair. Returns false if it has none.
template <class Visit> bool with_plain_pair(const Job& job, const Visit& visit) {
  bool found = false;
  const auto offer = [&](auto expected, auto actual) {
    if (job.expected.type == dtype_of<decltype(expected)> &&
        job.actual.type == dtype_of<decltype(actual)>) {
      visit(PlainPair<decltype(expected), decltype(actual)>());
      found = true;
    }
  };
  const auto offer_twice = [&](auto... values) { (offer(values, values), ...); };
  if (job.rule.error_scale == 1 && job.rule.size_scale == 1) {
    offer_twice(float(), double(), std::int8_t(), uint8_t(), std::int16_t(), std::uint16_t(),
                int32_t(), uint32_t());
    offer(double(), float());
    offer(float(), double());
  }
  return found;
}

/// A cell, with the bytes of its two values.
struct Cell {
  int64_t order = nowhere;
  uint64_t expected[2] = {};
  uint64_t actual[2] = {};
};

enum Sought { first_mismatch, worst_difference, sought_kinds };

/// Where the batch with the sought cell starts, or `nowhere`.
BLOCKWISE_INLINE int64_t batch_of(const Totals& totals, Sought sought) {
  return sought == first_mismatch ? totals.first : totals.worst;
}

struct Findings {
  Totals totals;
  Cell cells[sought_kinds];
};

template <Form F, class T> BLOCKWISE_INLINE Number<double> number_of(const T& value) {
  if constexpr (has_parts<T>) {
    return {value.real, value.imaginary};
  } else if constexpr (F == Form::wide && std::is_integral_v<T> && sizeof(T) == 8) {
    // Both halves are exact, and so is what their sum rounds away.
    const double high = double(value >> 32) * 0x1p32;
    const auto low = double(uint32_t(value));
    const double nearest = high + low;
    return {nearest, low - (nearest - high)};
  } else {
    return {double(value), 0};
  }
}

template <class Visit> void with_form(Form form, const Visit& visit) {
  switch (form) {
  case Form::real:
    return visit(std::integral_constant<Form, Form::real>());
  case Form::wide:
    return visit(std::integral_constant<Form, Form::wide>());
  default:
    return visit(std::integral_constant<Form, Form::complex>());
  }
}

template <class Exec>
Findings examine_on_device(const Exec& exec, const Job& job, const Rows& rows);

} // namespace blockwise::detail::comparing
