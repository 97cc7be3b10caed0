// The bound, on fields whose shape, layout, type, content, magnitude and accuracy are all drawn.
#include "compress/round_trip.hpp"

#include <cfloat>

namespace test {
namespace {

class Dice {
public:
  explicit Dice(unsigned seed) : m_random(seed) {}

  int below(int count) { return int(m_random() % count); }
  bool one_in(int count) { return below(count) == 0; }
  /// From 2^low to 2^high, evenly in the exponent.
  double magnitude(int low, int high) {
    return std::ldexp(1 + double(below(1 << 20)) * 0x1p-20, low + below(high - low));
  }

private:
  std::mt19937 m_random;
};

Extents draw_extents(Dice& dice) {
  Extents extents(1 + dice.below(3));
  int cells_left = dice.one_in(10) ? 150'000 : 10'000;
  for (int& extent : extents) {
    constexpr int edges[] = {16, 32, 128, 16384};
    const int near_edge = edges[dice.below(4)] + dice.below(3) - 1;
    const int any = int(dice.magnitude(0, 18 / int(extents.size()) + 1));
    extent = std::min(dice.one_in(3) && near_edge < cells_left ? near_edge : any, cells_left);
    cells_left /= extent;
  }
  std::rotate(extents.begin(), extents.begin() + dice.below(int(extents.size())), extents.end());
  return extents;
}

/// From -1 to 1, or not much more.
Array<double> draw_pattern(Dice& dice) {
  const Extents extents = draw_extents(dice);
  auto pattern = dice.one_in(4) ? noise<double>(extents, dice.below(1 << 30))
                                : waves<double>(extents, int(dice.magnitude(-4, 19)));
  const int kind = dice.below(8);
  const int count = 1 + dice.below(40);
  for (double& value : pattern.values) {
    value = kind == 0   ? std::round(value * count) / count // terraces
            : kind == 1 ? std::pow(value, count)            // a long fall to zero
            : kind == 2 ? (dice.one_in(50 * count) ? value : 0)
            : kind == 3 ? std::copysign(1, value)
                        : value;
  }
  return pattern;
}

template <class T> void check_field(Dice& dice) {
  using Limits = std::numeric_limits<T>;
  const int least = Limits::min_exponent - Limits::digits;
  const int most = Limits::max_exponent;
  const double scale = dice.one_in(2)   ? dice.magnitude(-10, 10)
                       : dice.one_in(2) ? dice.magnitude(least, most)
                       : dice.one_in(2) ? dice.magnitude(least, least + 60)
                                        : dice.magnitude(most - 12, most);
  const double offset = dice.one_in(3) ? dice.magnitude(-2, Limits::digits + 2) : 0;
  const Array<double> pattern = draw_pattern(dice);
  Array<T> field(pattern.extents);
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    field.values[i] = T(
        std::clamp<double>((pattern.values[i] + offset) * scale, Limits::lowest(), Limits::max()));
  }
  const auto any_cell = [&]() -> T& { return field.values[dice.below(int(field.values.size()))]; };
  const T oddities[] = {T(NAN),  T(INFINITY),   T(-INFINITY),     T(-0.0),
                        T(1e35), Limits::max(), Limits::lowest(), Limits::denorm_min()};
  for (int count = dice.one_in(3) ? int(dice.magnitude(0, 10)) : 0; count > 0; --count) {
    any_cell() = oddities[dice.below(1 + count % 8)];
  }
  const auto fill = dice.one_in(5) ? std::optional(FillValue{any_cell()}) : std::nullopt;

  const double fraction =
      dice.one_in(30) ? 0 : dice.magnitude(dice.one_in(4) ? -Limits::digits - 3 : -16, 2);
  const int mode = dice.below(3);
  double bound = std::min(fraction * scale, DBL_MAX);
  const Accuracy accuracy = mode == 0   ? Accuracy(AbsoluteError{bound})
                            : mode == 1 ? Accuracy(blockwise::LatticeError{bound})
                                        : Accuracy(RelativeError{fraction});
  CAPTURE(field.extents, scale, offset, accuracy.mode, accuracy.setting);
  const Bytes stream = compressed(field, accuracy, all_layouts[dice.below(5)], fill);
  const Array<T> result = restored<T>(stream, field.extents, all_layouts[dice.below(5)]);

  long double low = HUGE_VALL;
  long double high = -HUGE_VALL;
  int wrong_fills = 0;
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    const T value = field.values[i];
    const bool is_fill = fill && value == T(fill->value);
    wrong_fills += int(is_fill != (fill && result.values[i] == T(fill->value)));
    if (std::isfinite(value) && !is_fill) {
      low = std::min<long double>(low, value);
      high = std::max<long double>(high, value);
    }
  }
  if (mode == 2) {
    bound = info_of(stream).bound;
    REQUIRE(bound <= fraction * std::max(high - low, 0.0L));
  }
  REQUIRE(misses(field, result, bound) == 0);
  REQUIRE(wrong_fills == 0);
}

void check_fields(unsigned first_seed, unsigned count) {
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    dice.one_in(2) ? check_field<float>(dice) : check_field<double>(dice);
  }
}

} // namespace

TEST_CASE("Random fields keep their bounds", "[compress]") { check_fields(0, 1000); }

TEST_CASE("A hundred thousand more keep theirs", "[.][many_fields]") {
  check_fields(1000, 100'000);
}

} // namespace test
