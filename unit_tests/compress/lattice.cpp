#include "compress/round_trip.hpp"
#include "support/host_targets.hpp"

#include <limits>

namespace test {
namespace {

using blockwise::LatticeError;

/// The definition in docs/compress.md, with the C library's arithmetic.
template <class T> Array<T> on_lattice(Array<T> field, double bound, T fill = T(NAN)) {
  const int exponent = std::ilogb(2 * bound);
  for (T& value : field.values) {
    const T rounded = T(std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent)) + T(0);
    value = !std::isfinite(rounded) || value == fill || rounded == fill ? value : rounded;
  }
  return field;
}

/// Checks the values against the definition, twice over, and returns the first ratio.
template <class T> double check_lattice(const Array<T>& field, double bound, T fill = T(NAN)) {
  CAPTURE(field.extents, bound, fill);
  const auto expected = on_lattice(field, bound, fill);
  REQUIRE(misses(field, expected, bound) == 0);
  const Bytes first = compressed(field, LatticeError{bound}, Layout::right, FillValue{fill});
  CHECK(misses(expected, restored<T>(first, field.extents), 0) == 0);
  const Bytes second = compressed(expected, LatticeError{bound}, Layout::left, FillValue{fill});
  CHECK(misses(expected, restored<T>(second, field.extents), 0) == 0);
  return double(field.values.size() * sizeof(T)) / double(first.size());
}

} // namespace

TEMPLATE_TEST_CASE("Lattice mode gives the nearest multiple, and then changes nothing",
                   "[compress]", float, double) {
  using T = TestType;
  for (const Extents& extents : shapes_of_each_form()) {
    CHECK(check_lattice(waves<T>(extents), 1e-2) > 10);
    CHECK(check_lattice(waves<T>(extents, 2000), 1e-3) > 5);
    CHECK(check_lattice(scaled(waves<T>(extents), 1, 1e5), 1e-2) > 5);
    CHECK(check_lattice(scaled(waves<T>(extents), 1e-4, 0.3), 1e-1) > 400); // constant blocks
    check_lattice(waves<T>(extents), 0x1p-20);                              // has many ties
    for (const double bound : {0.4, 3e-5, 1e-7, 2e-9, 1e-15, 1e-17}) {      // ends in raw blocks
      check_lattice(noise<T>(extents), bound);
    }
  }
  check_lattice(noise<T>({1, 1, 1}), 0.1);
  check_lattice(noise<T>({3, 5, 7}), 0.1);
}

TEMPLATE_TEST_CASE("Lattice mode keeps gaps, and makes none", "[compress]", float, double) {
  using T = TestType;
  for (const Extents& extents : shapes_of_each_form()) {
    for (const T fill : {T(0), T(0.25), T(0.3), T(-999.9)}) {
      auto field = waves<T>(extents, 300);
      const T gaps[] = {fill, T(NAN), T(INFINITY), T(-INFINITY), T(1e35), -T(0)};
      for (std::size_t i = 0; i < field.values.size(); i += 101) {
        field.values[i] = gaps[i % std::size(gaps)];
      }
      check_lattice(field, 2e-3, fill);
      check_lattice(scaled(noise<T>(extents), 1e-4, fill), 2e-3, fill);
    }
  }
}

TEMPLATE_TEST_CASE("Lattice mode holds at the ends of the type's range", "[compress]", float,
                   double) {
  using T = TestType;
  using Limits = std::numeric_limits<T>;
  auto field = scaled(waves<T>({20, 33, 40}), Limits::max());
  field.values[7] = Limits::max();
  field.values[8] = Limits::lowest();
  const auto tiny = scaled(waves<T>(field.extents), Limits::min() * 100);
  for (const double bound : {0.0, double(Limits::denorm_min()), Limits::min() * 3.0, 1e30, 1e308}) {
    for (const auto& values : {field, tiny}) {
      CAPTURE(bound);
      const auto once = restored<T>(compressed(values, LatticeError{bound}), field.extents);
      const auto twice = restored<T>(compressed(once, LatticeError{bound}), field.extents);
      CHECK(misses(values, once, bound) == 0);
      CHECK(misses(once, twice, 0) == 0);
    }
  }
}

TEMPLATE_TEST_CASE("Every instruction set rounds alike at half a step", "[compress]", float,
                   double) {
  using T = TestType;
  Array<T> field({100, 120});
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    const T tie = T(int(i / 3 % 8) - 4) + T(0.5);
    field.values[i] = std::nextafter(tie, tie + T(int(i % 3) - 1));
  }
  for_each_host_target([&] {
    const Bytes stream = compressed<Host>(field, LatticeError{0.5});
    CHECK(misses(on_lattice(field, 0.5), restored<T, Host>(stream, field.extents), 0) == 0);
  });
}

TEST_CASE("A lattice stream names its mode, and a bad bound is refused", "[compress]") {
  const auto field = waves<float>({40, 50});
  const auto info = info_of(compressed(field, LatticeError{3e-3}));
  CHECK(info.mode == blockwise::Mode::lattice);
  CHECK(info.bound == 3e-3);
  CHECK_THROWS_WITH(compressed(field, LatticeError{-1}), ContainsSubstring("the error bound"));
}

} // namespace test
