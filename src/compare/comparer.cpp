#include "compare/comparer.hpp"

#include "backend/float_mode.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <utility>

namespace blockwise::detail::comparing {
namespace {

double checked(const char* name, double limit, double most = HUGE_VAL) {
  if (!(limit >= 0 && limit <= most)) {
    fail("compare", name, " must be ",
         most == 1         ? "from 0 to 1"
         : most < HUGE_VAL ? "finite and at least 0"
                           : "at least 0",
         ", not ", limit);
  }
  return limit;
}

/// The limits on one value.
struct RuleOf {
  Rule operator()(const Exact& /*exact*/) const { return {0}; }
  Rule operator()(const Tolerance& limit) const {
    return {checked("atol", limit.atol), checked("rtol", limit.rtol, DBL_MAX)};
  }
  Rule operator()(const Ulps& limit) const {
    return {HUGE_VAL, 0, checked("the distance in ulps", double(limit.distance))};
  }
  Rule operator()(const FewDifferences& limit) const {
    checked("the share", limit.share, 1);
    return {checked("the threshold", limit.threshold)};
  }
  Rule operator()(const FewOutliers& limit) const {
    checked("the count", double(limit.count));
    return {checked("the threshold", limit.threshold)};
  }
  Rule operator()(const RelativeNorms& limit) const {
    for (const double norm : {limit.l1, limit.l2, limit.max}) {
      checked("the limit on a norm", norm);
    }
    return {};
  }
};

/// The limits on the whole.
struct Passes {
  const Comparison& report;

  template <class Other> bool operator()(const Other& /*limit*/) const {
    return report.mismatches == 0;
  }
  bool operator()(const FewDifferences& limit) const {
    // Divided, since 0.29 * 100 is less than 29.
    return report.mismatches == 0 &&
           double(report.differing) / double(max<int64_t>(report.size, 1)) <= limit.share;
  }
  bool operator()(const FewOutliers& limit) const { return report.mismatches <= limit.count; }
  bool operator()(const RelativeNorms& limit) const {
    const Norms& norms = report.relative;
    return norms.l1 <= limit.l1 && norms.l2 <= limit.l2 && norms.max <= limit.max;
  }
};

Job job_for(const Comparer::Array& expected, const Comparer::Array& actual, Rule rule) {
  const auto either = [&](auto holds) {
    return holds(facts_of(expected.type)) || holds(facts_of(actual.type));
  };
  rule.spacing = spacing_of(expected.type, actual.type);
  if (rule.spacing == Spacing::whole) { // a distance in ulps is then the error itself
    rule.atol = min(rule.atol, std::exchange(rule.ulps, HUGE_VAL));
  }
  const bool complex = either([](const DTypeFacts& type) { return type.kind == 'c'; });
  const bool wide = either([](const DTypeFacts& type) { return type.digits > DBL_MANT_DIG; });
  const auto operand = [](const Comparer::Array& array) {
    return Operand{array.data, array.type == DType::boolean ? DType::uint8 : array.type};
  };
  return {operand(expected), operand(actual),
          complex ? Form::complex
          : wide  ? Form::wide
                  : Form::real,
          rule};
}

double largest_size(const SeenRange& range) {
  return max(0.0, max(-range.lowest[0], range.highest[0]));
}

/// What brings values up to `largest` to where their squares, and sums of those, are doubles.
double scale_for(double largest) {
  return largest > 0x1p450 ? 0x1p-600 : largest > 0 && largest < 0x1p-450 ? 0x1p600 : 1;
}

Value value_of(DType type, const void* bytes) {
  Value result;
  with_type(type, [&](auto value) {
    using T = decltype(value);
    std::memcpy(&value, bytes, sizeof(T));
    if constexpr (has_parts<T>) {
      result = std::complex(value.real, value.imaginary);
    } else if constexpr (std::is_integral_v<T>) {
      result = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>(value);
    } else {
      result = value;
    }
  });
  return result;
}

Spot spot_at(const Cell& cell, const Job& job, const ArrayShape& shape, const PerAxis& origin) {
  PerAxis index{};
  const auto axes = memory_order(shape);
  int64_t order = cell.order;
  for (int i = 0; i < shape.rank; ++i) {
    index[axes[i]] = origin[axes[i]] + order % shape.extents[axes[i]];
    order /= shape.extents[axes[i]];
  }
  return {true, shape.rank, index, value_of(job.expected.type, cell.expected),
          value_of(job.actual.type, cell.actual)};
}

std::optional<Difference> difference_at(const Spot& spot) {
  if (!spot.found) {
    return std::nullopt;
  }
  return Difference{
      {spot.index.begin(), spot.index.begin() + spot.rank}, spot.expected, spot.actual};
}

/// An error too small for a double still counts as one.
double ratio(long double error, long double size) {
  return error == 0 ? 0 : max(double(error / size), DBL_TRUE_MIN);
}

} // namespace

std::pair<double, double> ends_of(const SeenRange& range) {
  return range.low() == range.high() && range.lowest[0] < range.highest[0]
             ? std::pair(range.lowest[0], range.highest[0])
             : std::pair(range.low(), range.high());
}

Comparer::Comparer(const Criterion& criterion, Nans nans) : m_criterion(criterion) {
  const DefaultFloatMode mode;
  m_rule = std::visit(RuleOf(), criterion);
  m_rule.nans_equal = nans == Nans::equal;
}

void Comparer::add_with(const Examine& examine, const Array& expected, const Array& actual,
                        const PerAxis& origin) {
  if (expected.shape.rank != actual.shape.rank || expected.shape.extents != actual.shape.extents) {
    fail("compare", "the expected array is ", extents_text(expected.shape),
         ", but the actual one is ", extents_text(actual.shape));
  }
  const Rows rows = rows_of(expected.shape, actual.shape);
  if (rows.size() == 0) {
    return;
  }
  const DefaultFloatMode mode;
  Job job = job_for(expected, actual, m_rule);
  Findings findings = examine(job, rows);
  const Totals& totals = findings.totals;
  Rule& rule = job.rule;
  if (totals.counts[unmatched] == 0) {
    rule.error_scale = scale_for(totals.largest_error);
    rule.size_scale = scale_for(largest_size(totals.range));
  }
  if (rule.error_scale != 1 || rule.size_scale != 1) {
    findings = examine(job, rows);
  }

  const long double error_unit = 1 / rule.error_scale;
  const long double size_unit = 1 / rule.size_scale;
  const long double units[sum_kinds] = {error_unit, error_unit * error_unit, size_unit,
                                        size_unit * size_unit};
  Summary part;
  part.size = rows.size();
  std::copy_n(totals.counts, count_kinds, part.counts);
  part.range = totals.range;
  part.complex = job.form == Form::complex;
  part.ulps = totals.ulps;
  for (int i = 0; i < sum_kinds; ++i) {
    part.sums[i] = units[i] * totals.sums[i].rounded + units[i] * totals.sums[i].lost;
  }
  part.largest_error = totals.largest_error * error_unit;
  part.worst_error = totals.worst_error * error_unit;
  if (totals.counts[mismatches] > 0) {
    part.first = spot_at(findings.cells[first_mismatch], job, expected.shape, origin);
  }
  if (part.first.found || part.worst_error > 0) {
    part.worst = spot_at(findings.cells[worst_difference], job, expected.shape, origin);
  }
  m_summary.add(part, [](const Spot& /*later*/, const Spot& /*earlier*/) { return false; });
}

Comparison report_on(const Summary& summary, const Criterion& criterion) {
  const DefaultFloatMode mode;
  const auto& counts = summary.counts;
  const auto& sums = summary.sums;
  Comparison report;
  report.criterion = criterion;
  report.size = summary.size;
  report.ulps = summary.ulps;
  report.first = difference_at(summary.first);
  report.worst = difference_at(summary.worst);
  report.differing = counts[differing];
  report.mismatches = counts[mismatches];
  report.in_expected = {counts[expected_nans], counts[expected_infinities]};
  report.in_actual = {counts[actual_nans], counts[actual_infinities]};
  if (counts[unmatched] > 0) {
    report.absolute = report.relative = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    report.rmse = HUGE_VAL;
    report.psnr = -HUGE_VAL;
    report.passed = false;
    return report;
  }
  const long double l2 = std::sqrt(sums[squared_errors]);
  report.absolute = {double(sums[errors]), double(l2), double(summary.largest_error)};
  report.relative = {ratio(sums[errors], sums[sizes]), ratio(l2, std::sqrt(sums[squared_sizes])),
                     ratio(summary.largest_error, largest_size(summary.range))};
  const long double rmse = l2 / std::sqrt(max<long double>(report.size - counts[left_out], 1));
  const auto [low, high] = ends_of(summary.range);
  const long double peak =
      summary.complex ? largest_size(summary.range) : static_cast<long double>(high) - low;
  report.rmse = double(rmse);
  report.psnr = rmse == 0 ? HUGE_VAL : double(20 * std::log10(peak / rmse));
  report.passed = std::visit(Passes{report}, report.criterion);
  return report;
}

} // namespace blockwise::detail::comparing
