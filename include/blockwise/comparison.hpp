/// What a comparison can ask of two arrays, and what it reports.
#pragma once

#include <blockwise/dtype.hpp>

#include <complex>
#include <iosfwd>
#include <optional>
#include <variant>
#include <vector>

namespace blockwise {

/// Every value equals the expected one. The two zeros are equal.
struct Exact {};

/// Every value lies within `atol + rtol * |expected|` of the expected one.
struct Tolerance {
  double atol;
  double rtol = 0;
};

/// Every value lies within `distance` representable values of the expected one.
struct Ulps {
  std::int64_t distance;
};

/// No difference exceeds `threshold`, and at most `share` (0 to 1) of the values differ at all.
struct FewDifferences {
  double threshold;
  double share;
};

/// At most `count` differences exceed `threshold`.
struct FewOutliers {
  double threshold;
  std::int64_t count;
};

/// Each norm of the difference is at most this fraction of the same norm of the expected array.
struct RelativeNorms {
  double l1;
  double l2;
  double max;
};

using Criterion = std::variant<Exact, Tolerance, Ulps, FewDifferences, FewOutliers, RelativeNorms>;

/// Whether a NaN matches a NaN in the same place. It never matches anything else.
enum class Nans : std::uint8_t { differ, equal };

struct Norms {
  double l1 = 0;
  double l2 = 0;
  double max = 0;
};

/// A value of any type, without loss. A bool is 0 or 1.
using Value = std::variant<std::int64_t, std::uint64_t, float, double, std::complex<float>,
                           std::complex<double>>;

struct Difference {
  std::vector<std::int64_t> index;
  Value expected;
  Value actual;
};

struct NonFinite {
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
};

/// Matching NaNs and infinities are left out of every measure. One that does not match fails every
/// criterion, and makes every measure of the error infinite.
struct Comparison {
  Criterion criterion;
  bool passed = true;

  std::int64_t size = 0;
  std::int64_t differing = 0;  ///< values that are not equal
  std::int64_t mismatches = 0; ///< values beyond the criterion's limit for one value

  Norms absolute;
  Norms relative; ///< over the same norm of the expected array; 0 / 0 is 0
  double rmse = 0;
  double psnr = 0; ///< in dB, with the expected array's range as the peak
  double ulps = 0; ///< the largest distance, in the coarser type; exact up to 2^53

  /// The first mismatch in the memory order of the expected array.
  std::optional<Difference> first;
  /// The largest mismatch, or else the largest difference; of several, the first.
  std::optional<Difference> worst;

  NonFinite in_expected;
  NonFinite in_actual;

  explicit operator bool() const { return passed; }
};

/// One line, as in "within 2 ulp".
std::ostream& operator<<(std::ostream& out, const Criterion& criterion);
/// As in "(3, 4): expected 1.5, actual 1.25".
std::ostream& operator<<(std::ostream& out, const Difference& difference);
/// Several lines, with no line break after the last.
std::ostream& operator<<(std::ostream& out, const Comparison& comparison);

} // namespace blockwise
