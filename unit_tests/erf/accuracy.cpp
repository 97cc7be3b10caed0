#include "erf/arguments.hpp"
#include "erf/calls.hpp"
#include "support/arrays.hpp"
#include "support/host_targets.hpp"

#include <catch2/generators/catch_generators_range.hpp>

namespace test {

using blockwise::detail::bit_cast;
using Indices = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

constexpr double promised_ulp = 2;

template <class T> std::vector<T> in_kernel(InverseErf function, const std::vector<T>& arguments) {
  const auto values = to_space<Exec>(arguments);
  Kokkos::parallel_for(
      Indices(0, values.size()),
      KOKKOS_LAMBDA(std::int64_t i) { values(i) = invert(function, values(i)); });
  return to_vector(values);
}

/// Over the floats whose bits are a multiple of `step`. Outside the domain, all but NaN is wrong.
double largest_float_error(InverseErf function, std::uint32_t step) {
  double largest = 0;
  Kokkos::parallel_reduce(
      Indices(0, 0xFFFFFFFFU / step + std::int64_t(1)),
      KOKKOS_LAMBDA(std::int64_t i, double& worst) {
        // An odd factor shuffles the floats, so that every thread gets its share of the domain.
        const auto argument = bit_cast<float>(std::uint32_t(i) * (step == 1 ? 0x10001U : step));
        const float result = invert(function, argument);
        const Domain domain = domain_of(function);
        if (domain.holds(argument)) {
          worst = fmax(worst, ulp_error<double>(function, argument, result));
        } else if (argument != domain.low && argument != domain.high && result == result) {
          worst = HUGE_VAL;
        }
      },
      Kokkos::Max<double>(largest));
  return largest;
}

/// Sums of these do not depend on the order.
KOKKOS_INLINE_FUNCTION std::uint64_t hash_of(std::uint32_t argument, float result) {
  const std::uint64_t mixed =
      (std::uint64_t(argument) << 32 | bit_cast<std::uint32_t>(result)) * 0x9E3779B97F4A7C15U;
  return (mixed ^ mixed >> 29) * 0xD1342543DE82EF95U;
}

template <class Space> std::uint64_t hash_of_every_float(InverseErf function) {
  constexpr std::int64_t batch = 1 << 24;
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> cells(0, batch);
  const Kokkos::View<float*, typename Space::memory_space> values("values", batch);
  std::uint64_t hash = 0;
  for (std::int64_t first = 0; first < std::int64_t(1) << 32; first += batch) {
    Kokkos::parallel_for(
        cells,
        KOKKOS_LAMBDA(std::int64_t i) { values(i) = bit_cast<float>(std::uint32_t(first + i)); });
    invert(Space(), function, values, values);
    std::uint64_t part = 0;
    Kokkos::parallel_reduce(
        cells,
        KOKKOS_LAMBDA(std::int64_t i, std::uint64_t& sum) {
          sum += hash_of(std::uint32_t(first + i), values(i));
        },
        part);
    hash += part;
  }
  return hash;
}

std::uint64_t hash_of_every_float_in_kernel(InverseErf function) {
  std::uint64_t hash = 0;
  Kokkos::parallel_reduce(
      Indices(0, std::int64_t(1) << 32),
      KOKKOS_LAMBDA(std::int64_t i, std::uint64_t& sum) {
        sum += hash_of(std::uint32_t(i), invert(function, bit_cast<float>(std::uint32_t(i))));
      },
      hash);
  return hash;
}

TEST_CASE("The measure of error knows exact values, and sees a few ulp", "[erf]") {
  struct Known {
    InverseErf function;
    double argument;
    double result;
  };
  const Known known = GENERATE(Known{InverseErf::erfinv, 1e-20, 8.86226925452758e-21},
                               Known{InverseErf::erfinv, -0.5, -0.47693627620446987},
                               Known{InverseErf::erfcinv, 1e-300, 26.209469960516124},
                               Known{InverseErf::erfcinv, 1.5, -0.47693627620446987},
                               Known{InverseErf::normal_quantile, 0.975, 1.9599639845400538});
  CAPTURE(known.argument);
  const auto error_of = [&](double result) {
    return mpfr_ulp_error(known.function, known.argument, result);
  };
  const double ulp = std::nextafter(known.result, 100.0) - known.result;
  CHECK(error_of(known.result) <= 1);
  CHECK(std::abs(error_of(known.result + 5 * ulp) - 5) <= 1);
  CHECK(error_of(-known.result) > 1e6);
  CHECK(error_of(NAN) > 1e6);
  CHECK(std::abs(in_kernel(known.function, std::vector{known.argument})[0] - known.result) <=
        promised_ulp * ulp);
}

TEST_CASE("Floats are within 2 ulp", "[erf]") {
  const InverseErf function = GENERATE(from_range(all_functions));
  CAPTURE(name_of(function));
  CHECK(largest_float_error(function, 199) <= promised_ulp);

  const auto arguments = edge_arguments<float>(function);
  const auto results = in_kernel(function, arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    CAPTURE(arguments[i]);
    REQUIRE(ulp_error<double>(function, arguments[i], results[i]) <= promised_ulp);
  }
}

TEST_CASE("Doubles are within 2 ulp of MPFR", "[erf]") {
  const InverseErf function = GENERATE(from_range(all_functions));
  for (const auto& arguments :
       {spread_arguments<double>(function, 20000), edge_arguments<double>(function)}) {
    const auto results = in_kernel(function, arguments);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      CAPTURE(name_of(function), arguments[i]);
      REQUIRE(mpfr_ulp_error(function, arguments[i], results[i]) <= promised_ulp);
    }
  }
}

TEMPLATE_TEST_CASE("Zeros keep their sign, ends are infinite, and the outside is NaN", "[erf]",
                   float, double) {
  using T = TestType;
  using Values = std::vector<T>;
  using Limits = std::numeric_limits<T>;
  const T inf = Limits::infinity();
  const T zero = 0;
  CHECK(
      same_bits(in_kernel<T>(InverseErf::erfinv, {zero, -zero, 1, -1}), {zero, -zero, inf, -inf}));
  CHECK(same_bits(in_kernel<T>(InverseErf::erfcinv, {zero, -zero, 1, 2}), {inf, inf, zero, -inf}));
  CHECK(same_bits(in_kernel<T>(InverseErf::normal_quantile, {zero, -zero, 0.5, 1}),
                  {-inf, -inf, zero, inf}));
  for (const InverseErf function : all_functions) {
    const Domain domain = domain_of(function);
    const Values outside{std::nextafter(T(domain.low), -inf),
                         std::nextafter(T(domain.high), inf),
                         Limits::lowest(),
                         Limits::max(),
                         -inf,
                         inf,
                         -Limits::quiet_NaN(),
                         Limits::signaling_NaN()};
    CHECK(same_bits(in_kernel(function, outside), Values(outside.size(), Limits::quiet_NaN())));
  }
}

TEST_CASE("Every float is within 2 ulp, with the same bits by every route", "[.][every_float]") {
  const InverseErf function = GENERATE(from_range(all_functions));
  CAPTURE(name_of(function));
  CHECK(largest_float_error(function, 1) <= promised_ulp);
  const std::uint64_t hash = hash_of_every_float_in_kernel(function);
  CHECK(hash_of_every_float<Exec>(function) == hash);
  if constexpr (!blockwise::detail::runs_on_host<Exec>) {
    CHECK(hash_of_every_float<WholeHost>(function) == hash);
  }
}

} // namespace test
