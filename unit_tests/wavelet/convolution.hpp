// The reference: the wavelet by its filter taps, in double, sharing nothing with the lifting.
#pragma once

#include "support/arrays.hpp"

#include <cmath>

namespace test {

inline void convolve_line(std::vector<double>& line) {
  const std::vector<double> low{0.8526986790094, 0.37740285561265, -0.11062440441842,
                                -0.02384946501938, 0.037828455506995};
  const std::vector<double> high{0.78848561640566, -0.41809227322221, -0.040689417609558,
                                 0.064538882628938};
  for (int n = int(line.size()); n >= 2; n = (n + 1) / 2) {
    const std::vector<double> level(line.begin(), line.begin() + n);
    const auto mirrored = [&](int i) {
      const int phase = std::abs(i) % (2 * n - 2);
      return level[phase < n ? phase : 2 * n - 2 - phase];
    };
    for (int i = 0; i < n; ++i) {
      const auto& taps = i % 2 == 0 ? low : high;
      double sum = taps[0] * level[i];
      for (int d = 1; d < int(taps.size()); ++d) {
        sum += taps[d] * (mirrored(i - d) + mirrored(i + d));
      }
      line[i % 2 * ((n + 1) / 2) + i / 2] = sum;
    }
  }
}

template <class T> Array<double> convolve_blocks(const Array<T>& field, const Extents& edges) {
  Array<double> result(field.extents);
  std::copy(field.values.begin(), field.values.end(), result.values.begin());
  for (std::size_t axis = 0; axis < edges.size(); ++axis) {
    const std::size_t step = result.index(int(axis == 0), int(axis == 1), int(axis == 2));
    result.for_each_index([&](int i, int j, int k) {
      const int along = axis == 0 ? i : axis == 1 ? j : k;
      if (along % edges[axis] != 0) {
        return;
      }
      double* first = &result(i, j, k);
      std::vector<double> line(std::min(edges[axis], result.extent(axis) - along));
      for (std::size_t n = 0; n < line.size(); ++n) {
        line[n] = first[n * step];
      }
      convolve_line(line);
      for (std::size_t n = 0; n < line.size(); ++n) {
        first[n * step] = line[n];
      }
    });
  }
  return result;
}

/// The largest of the relative L1, L2 and maximum errors; NaN if there is one.
template <class A, class B>
double relative_error(const std::vector<A>& expected, const std::vector<B>& actual) {
  REQUIRE(expected.size() == actual.size());
  double error[3] = {};
  double norm[3] = {1e-300, 1e-300, 1e-300};
  const auto add = [](double (&norms)[3], double value) {
    norms[0] += std::abs(value);
    norms[1] += value * value;
    norms[2] = std::max(norms[2], std::abs(value));
  };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    add(error, double(expected[i]) - double(actual[i]));
    add(norm, expected[i]);
  }
  return std::max({error[0] / norm[0], std::sqrt(error[1] / norm[1]), error[2] / norm[2]});
}

} // namespace test
