// One pass over two arrays: what it is given, and what it finds.
#pragma once

#include "compare/runs.hpp"
#include "compare/totals.hpp"
#include "dtype/dtype.hpp"

namespace blockwise::detail::comparing {

/// What the `main` and the `rest` of a Number are.
enum class Form : uint8_t {
  real,    ///< the value, and zero
  wide,    ///< the nearest double to a 64-bit integer, and what that misses
  complex, ///< the real and the imaginary part
};

/// The values that ulps count.
enum class Spacing : uint8_t { whole, single, twice };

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
};

struct Job {
  Operand expected;
  Operand actual;
  Form form;
  Rule rule;

  /// Whether both arrays hold `type`, so that most batches need no conversion and no care.
  [[nodiscard]] bool is_plain(DType type) const {
    return expected.type == type && actual.type == type && rule.error_scale == 1 &&
           rule.size_scale == 1;
  }
};

/// Whether a batch needed no care. Then the next one probably needs none.
BLOCKWISE_INLINE bool was_plain(const Rule& rule, const Batch& batch) {
  return batch.counts[left_out] == 0 && batch.ulps <= rule.ulps;
}

/// A cell, with the bytes of its two values.
struct Cell {
  int64_t order = nowhere;
  uint8_t expected[16] = {};
  uint8_t actual[16] = {};
};

enum Sought { first_mismatch, worst_difference, sought_kinds };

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
