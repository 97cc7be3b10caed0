// Each statistic is scaled to a deviation of one. Each is also shown a slightly wrong sample, which
// it must reject.
#include "support/arrays.hpp"

#include <blockwise/random.hpp>

#include <numeric>

namespace test {
namespace {

using blockwise::Seed;
using Samples = std::vector<double>;

constexpr int count = 1 << 21;
constexpr double most_deviations = 4;

template <class T> Samples normals(Seed seed, blockwise::Normal normal = {}) {
  const Kokkos::View<T*, Exec::memory_space> view("samples", count);
  blockwise::fill_normal(Exec(), view, seed, normal);
  const auto samples = to_vector(view);
  return {samples.begin(), samples.end()};
}

template <class Change> Samples changed(Samples samples, Change change) {
  std::transform(samples.begin(), samples.end(), samples.begin(), change);
  return samples;
}

double normal_distribution(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

double moment_excess(const Samples& samples, int power) {
  const double moments[] = {1, 0, 1, 0, 3, 0, 15, 0, 105};
  double sum = 0;
  for (const double x : samples) {
    sum += std::pow(x, power);
  }
  const double variance = moments[2 * power] - moments[power] * moments[power];
  return std::abs(sum / count - moments[power]) / std::sqrt(variance / count);
}

/// Kolmogorov and Smirnov's, against the uniform distribution. It exceeds 1.95 once in a thousand.
double largest_gap(Samples samples) {
  std::sort(samples.begin(), samples.end());
  double gap = 0;
  for (int i = 0; i < count; ++i) {
    gap = std::max({gap, samples[i] - double(i) / count, double(i + 1) / count - samples[i]});
  }
  return gap * std::sqrt(count);
}

/// Of the samples beyond `threshold`, on its side of zero.
double tail_excess(const Samples& samples, double threshold) {
  const auto found =
      std::count_if(samples.begin(), samples.end(), [=](double x) { return x / threshold > 1; });
  const double share = normal_distribution(-std::abs(threshold));
  return std::abs(double(found) - share * count) / std::sqrt(share * (1 - share) * count);
}

double correlation(const Samples& a, const Samples& b) {
  return std::abs(std::inner_product(a.begin(), a.end(), b.begin(), 0.0)) / std::sqrt(count);
}

} // namespace

TEMPLATE_TEST_CASE("Normal samples have the first four moments", "[random]", float, double) {
  const Samples samples =
      changed(normals<TestType>(Seed{1}, {5, 2}), [](double x) { return (x - 5) / 2; });
  for (const int power : {1, 2, 3, 4}) {
    CAPTURE(power);
    CHECK(moment_excess(samples, power) < most_deviations);
    CHECK(moment_excess(changed(samples, [](double x) { return 1.01 * x + 0.01; }), power) >
          most_deviations);
  }
}

TEMPLATE_TEST_CASE("Samples pass the Kolmogorov-Smirnov test", "[random]", float, double) {
  constexpr double limit = 1.95;
  CHECK(largest_gap(changed(normals<TestType>(Seed{2}), normal_distribution)) < limit);
  CHECK(largest_gap(changed(normals<TestType>(Seed{2}, {0, 1.02}), normal_distribution)) > limit);

  const Kokkos::View<TestType*, Exec::memory_space> view("samples", count);
  blockwise::fill_uniform(Exec(), view, Seed{3});
  const auto uniform = to_vector(view);
  CHECK(largest_gap({uniform.begin(), uniform.end()}) < limit);
}

TEMPLATE_TEST_CASE("Both tails hold their share", "[random]", float, double) {
  const Samples samples = normals<TestType>(Seed{4});
  const Samples clipped = changed(samples, [](double x) { return std::abs(x) > 3.5 ? 0 : x; });
  for (const double threshold : {-4, -3, -2, -1, 1, 2, 3, 4}) {
    CAPTURE(threshold);
    CHECK(tail_excess(samples, threshold) < most_deviations);
    CHECK((std::abs(threshold) < 3 || tail_excess(clipped, threshold) > most_deviations));
  }
}

TEMPLATE_TEST_CASE("Streams, seeds and neighbours are uncorrelated", "[random]", float, double) {
  const Seed seed{5};
  const Samples samples = normals<TestType>(seed);
  const auto size = [](double x) { return (x * x - 1) / std::sqrt(2.0); };
  for (const Seed other : {seed.with_stream(1), seed.with_stream(1ULL << 32), Seed{6},
                           Seed{5 + (1ULL << 32)}, seed.advanced(1), seed.advanced(4)}) {
    CAPTURE(other.value(), other.stream(), other.offset());
    Samples others = normals<TestType>(other);
    CHECK(correlation(samples, others) < most_deviations);
    CHECK(correlation(changed(samples, size), changed(others, size)) < most_deviations);
    std::copy_n(samples.begin(), count / 100, others.begin());
    CHECK(correlation(samples, others) > most_deviations);
  }
}

} // namespace test
