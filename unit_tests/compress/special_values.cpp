#include "compress/round_trip.hpp"

namespace test {
namespace {

/// Puts `value` on about half of the cells, behind a wavy coast.
template <class T> Array<T> with_land(Array<T> field, T value) {
  const auto coast = waves<T>(field.extents);
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    field.values[i] = coast.values[field.values.size() - 1 - i] > 0 ? value : field.values[i];
  }
  return field;
}

template <class T> int count_of(const Array<T>& field, T value) {
  return int(std::count(field.values.begin(), field.values.end(), value));
}

blockwise::ValueRange measured(const std::vector<double>& values,
                               std::optional<FillValue> fill = {}) {
  return blockwise::value_range(Exec(), to_space<Exec>(values), fill);
}

} // namespace

TEMPLATE_TEST_CASE("NaN and infinities come back exactly, and cost little", "[compress]", float,
                   double) {
  using Bits = blockwise::detail::UnsignedOf<TestType>;
  const auto nan_with = [](Bits payload) {
    return blockwise::detail::bit_cast<TestType>(
        blockwise::detail::bit_cast<Bits>(TestType(INFINITY)) | payload);
  };
  for (const Extents& extents : shapes_of_each_form()) {
    auto field = waves<TestType>(extents, 3000);
    const double clean = check_bound(field, 1e-3);
    std::size_t place = 0;
    for (const TestType value : {TestType(NAN), TestType(INFINITY), TestType(-INFINITY),
                                 nan_with(1), nan_with(77), -nan_with(5)}) {
      field.values[place += 11] = value;
    }
    field.values.back() = NAN;
    CHECK(check_bound(field, 1e-3) > 0.97 * clean);
    check_bound(field, 0);
    const auto result = restored<TestType>(compressed(field, Psnr{60}), extents);
    CHECK(misses(field, result, 0.05) == 0);
    CHECK(check_bound(Array<TestType>(extents, NAN), 1e-3) > 800);
  }
}

TEMPLATE_TEST_CASE("Bound 0 keeps the sign of zero", "[compress]", float, double) {
  Array<TestType> field({40, 40, 40}, TestType(-0.0));
  check_bound(field, 0);
  field(3, 4, 5) = 0;
  CHECK(check_bound(field, 0) > 100);
  field(3, 4, 6) = 1;
  CHECK(check_bound(field, 0) > 100);
}

TEMPLATE_TEST_CASE("A land mask is exact, and spoils neither the bound nor the ratio", "[compress]",
                   float, double) {
  for (const Extents& extents : shapes_of_each_form()) {
    const auto sea = scaled(waves<TestType>(extents, 20000), 1, 10);
    const double bound = 1e-4 * range_of(sea);
    const auto clean_size = double(compressed(sea, RelativeError{1e-4}).size());
    const auto check = [&](TestType land, const Accuracy& accuracy, std::optional<FillValue> fill) {
      CAPTURE(extents, land, accuracy.mode);
      const auto field = with_land(sea, land);
      const Bytes stream = compressed(field, accuracy, Layout::right, fill);
      const auto result = restored<TestType>(stream, extents, Layout::left_with_halo);
      CHECK(misses(field, result, bound) == 0);
      CHECK(count_of(result, land) == count_of(field, land));
      CHECK(double(stream.size()) < 1.05 * clean_size);
    };
    check(TestType(1e35), RelativeError{1e-4}, {});
    check(TestType(-1e35), RelativeError{1e-4}, {});
    check(TestType(1e35), AbsoluteError{bound}, {});
    check(TestType(NAN), RelativeError{1e-4}, {});
    check(TestType(-999.9), RelativeError{1e-4}, FillValue{-999.9});
    check(TestType(0), AbsoluteError{bound}, FillValue{0});
  }
}

TEMPLATE_TEST_CASE("Several unnamed fill values leave a relative bound alone", "[compress]", float,
                   double) {
  for (const Extents& extents : shapes_of_each_form()) {
    const auto sea = waves<TestType>(extents, 20000);
    auto field = with_land(sea, TestType(1e35));
    std::size_t place = 0;
    const std::vector<TestType> others{TestType(9.97e36), TestType(1e9), TestType(-1e9),
                                       TestType(-1e20), TestType(-1e30)};
    for (const TestType fill : others) {
      field.values[place += 1001] = fill;
    }
    const auto result = restored<TestType>(compressed(field, RelativeError{1e-4}), extents);
    CHECK(misses(field, result, 1e-4 * range_of(sea)) == 0);
    for (const TestType fill : others) {
      CHECK(count_of(result, fill) == 1);
    }
  }
}

TEMPLATE_TEST_CASE("PSNR mode reaches its target on the cells outside a mask", "[compress]", float,
                   double) {
  for (const Extents& extents : shapes_of_each_form()) {
    auto field = noise<TestType>(extents);
    for (std::size_t i = 0; i < field.values.size(); ++i) {
      field.values[i] = i % 50 == 0 ? field.values[i] : TestType(1e35);
    }
    const auto result = restored<TestType>(compressed(field, Psnr{40}), extents);
    double squares = 0;
    for (std::size_t i = 0; i < field.values.size(); ++i) {
      squares += std::pow(double(field.values[i]) - result.values[i], 2);
    }
    CHECK(std::sqrt(squares / (double(field.values.size()) / 50)) < 2 * 1e-2);
  }
}

TEMPLATE_TEST_CASE("No data comes back as the named fill value", "[compress]", float, double) {
  const double ulp = std::numeric_limits<TestType>::epsilon();
  for (const Extents& extents : shapes_of_each_form()) {
    for (const double bound : {20 * ulp, 200 * ulp, 5000 * ulp}) {
      const auto field = scaled(waves<TestType>(extents, 30000), 1000 * ulp, 1.5);
      const auto result = restored<TestType>(
          compressed(field, AbsoluteError{bound}, Layout::right, FillValue{1.5}), extents);
      CHECK(misses(field, result, bound) == 0);
      CHECK(count_of(result, TestType(1.5)) == count_of(field, TestType(1.5)));
    }
  }
}

TEST_CASE("The range leaves out what is not data", "[compress]") {
  const auto ends = [](const blockwise::ValueRange& range) {
    return std::pair(range.low(), range.high());
  };
  CHECK(ends(measured({3, NAN, -2, INFINITY, 7, -INFINITY, 7, 1})) == std::pair(-2., 7.));
  CHECK(ends(measured({3, 1e35, -2, 1e35, 7})) == std::pair(-2., 7.));
  CHECK(ends(measured({3, -1e35, -2, 1e35, 7})) == std::pair(-2., 7.));
  CHECK(ends(measured({0, 0.5, 1, 1e6})) == std::pair(0., 1e6));
  CHECK(ends(measured({0, 0.5, 1, 1e6 + 2})) == std::pair(0., 1.));
  CHECK(ends(measured({3, -99, -2, 7, 4}, FillValue{-99})) == std::pair(-2., 7.));
  CHECK(ends(measured({3, 1e35, -2, 9.97e36, 1e20, -1e30, -1e31, 7})) == std::pair(-2., 7.));
  CHECK(ends(measured({0, 1, 2, 3, 4})) == std::pair(0., 4.));
  CHECK(ends(measured({NAN})) == std::pair(0., 0.));
  CHECK(ends(measured({})) == std::pair(0., 0.));
  // A slab that is all land does not know it, but the merged range does.
  CHECK(ends(merge(measured({1e35, 1e35}), merge(measured({1, 2, 1e35}), measured({0, 5})))) ==
        std::pair(0., 5.));
  const auto known = blockwise::ValueRange::between(0, 1);
  CHECK(ends(merge(known, known)) == std::pair(0., 1.));
}

TEMPLATE_TEST_CASE("The range has the four extremes at each end, in every layout", "[compress]",
                   float, double) {
  for (const Extents& extents : shapes_of_each_form()) {
    const auto field = noise<TestType>(extents);
    auto sorted = field.values;
    std::sort(sorted.begin(), sorted.end());
    for (const Layout layout : all_layouts) {
      const auto range = Placed(field, layout).with_view([](const auto& view) {
        return blockwise::value_range(Exec(), view);
      });
      CHECK(std::equal(range.lowest, range.lowest + 4, sorted.begin()));
      CHECK(std::equal(range.highest, range.highest + 4, sorted.rbegin()));
    }
  }
}

} // namespace test
