#include "cli/plot.hpp"

#include "cli/picture.hpp"
#include "cli/slabs.hpp"
#include "compare/comparer.hpp"
#include "compare/scalar_measure.hpp"

namespace blockwise::cli {
namespace {

namespace comparing = detail::comparing;
using detail::ceil_div;
using detail::PerAxis;
using std::int64_t;

constexpr int64_t panel_side = 512;
constexpr int64_t gap = 8;

struct Sample {
  double expected = 0;
  double actual = 0;
  double difference = 0;
  double weight = -1; ///< of the cells under one pixel, the heaviest is shown
};

/// A complex value shows as its modulus.
Sample sample_at(const Slab& expected, const Slab& actual, int64_t cell) {
  const auto number = [cell](const Slab& slab) {
    const auto parts = comparing::one::number_at<comparing::Form::wide>(
        {slab.values.data, slab.values.type}, cell);
    return detail::facts_of(slab.values.type).kind == 'c'
               ? std::complex<long double>(parts.main, parts.rest)
               : std::complex<long double>(static_cast<long double>(parts.main) + parts.rest);
  };
  const auto e = number(expected);
  const auto a = number(actual);
  const bool real = std::max(expected.values.type, actual.values.type) < DType::complex64;
  const auto shown = [real](auto value) { return double(real ? value.real() : std::abs(value)); };
  const bool same = e == a || (std::isnan(shown(e)) && std::isnan(shown(a)));
  const double difference = same ? 0 : shown(a - e);
  return {shown(e), shown(a), difference, std::isnan(difference) ? HUGE_VAL : std::abs(difference)};
}

/// The slice, with at most `panel_side` samples along each of its two directions.
class Slice {
public:
  Slice(const ArrayInfo& info, const Comparison& comparison) : m_info(info) {
    std::vector<int> axes = coded_axes(info);
    if (axes.size() == 3) { // the shortest goes, and of equals the first
      axes.erase(std::ranges::min_element(
          axes, [&](int a, int b) { return info.extents[a] < info.extents[b]; }));
    }
    for (std::size_t axis = 0; axis < info.extents.size(); ++axis) {
      m_origin[axis] = comparison.worst ? comparison.worst->index[axis] : info.extents[axis] / 2;
      m_info.extents[axis] = 1;
    }
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const int64_t extent = m_info.extents[axes[i]] = info.extents[axes[i]];
      const int64_t cells = ceil_div(extent, panel_side);
      m_origin[axes[i]] = 0;
      (i + 1 == axes.size() ? m_across : m_down) =
          Direction{axes[i], cells, ceil_div(extent, cells)};
    }
    m_samples.resize(m_down.samples * m_across.samples);
  }

  void read(const Input& expected, const Input& actual) {
    constexpr int widest = 64; // keeps these slabs small beside those of the comparison
    const Slabs expected_slabs(m_info, expected.type(), block_grain(m_info), widest);
    const Slabs actual_slabs(m_info, actual.type(), block_grain(m_info), widest);
    expected_slabs.for_each("drawing", [&](int64_t number) {
      const Slab e = expected_slabs[number];
      const Slab a = actual_slabs[number];
      expected.read(detail::shifted(m_origin, e.origin), e.values);
      actual.read(detail::shifted(m_origin, a.origin), a.values);
      for (int64_t cell = 0; cell < e.values.shape.span(); ++cell) {
        Sample& kept =
            m_samples[m_down.place(e, cell) * m_across.samples + m_across.place(e, cell)];
        const Sample sample = sample_at(e, a, cell);
        kept = sample.weight > kept.weight ? sample : kept;
      }
    });
  }

  [[nodiscard]] Plotted scales() const {
    const auto rank = int(m_info.extents.size());
    Plotted plot{{m_origin.begin(), m_origin.begin() + rank}, 0, 0, 0};
    for (const int axis : {m_down.axis, m_across.axis}) {
      if (axis >= 0) {
        plot.index[axis] = -1;
      }
    }
    comparing::SeenRange range;
    for (const Sample& sample : m_samples) {
      if (std::isfinite(sample.expected)) {
        comparing::SeenRange single;
        single.lowest[0] = single.highest[0] = sample.expected;
        range = merge(range, single);
      }
      if (std::isfinite(sample.weight)) {
        plot.largest_difference = std::max(plot.largest_difference, sample.weight);
      }
    }
    std::tie(plot.low, plot.high) = comparing::ends_of(range);
    return plot;
  }

  /// Small slices are enlarged by a whole factor, and a line becomes a band.
  [[nodiscard]] int64_t width() const { return m_across.samples * zoom(); }
  [[nodiscard]] int64_t height() const { return std::max<int64_t>(m_down.samples * zoom(), 32); }
  [[nodiscard]] const Sample& at(int64_t y, int64_t x) const {
    return m_samples[y * m_down.samples / height() * m_across.samples + x / zoom()];
  }

private:
  struct Direction {
    int axis = -1;
    int64_t cells = 1; ///< under one sample
    int64_t samples = 1;

    [[nodiscard]] int64_t place(const Slab& slab, int64_t cell) const {
      const detail::ArrayShape& shape = slab.values.shape;
      return axis < 0
                 ? 0
                 : (slab.origin[axis] + cell / shape.strides[axis] % shape.extents[axis]) / cells;
    }
  };

  [[nodiscard]] int64_t zoom() const {
    return panel_side / std::max(m_down.samples, m_across.samples);
  }

  ArrayInfo m_info;
  PerAxis m_origin{};
  Direction m_down;
  Direction m_across;
  std::vector<Sample> m_samples;
};

constexpr Ramp value_ramp{{{20, 20, 70}, {30, 150, 140}, {250, 235, 70}}};
constexpr Ramp difference_ramp{{{30, 70, 190}, {255, 255, 255}, {190, 30, 30}}};
constexpr Colour background{128, 128, 128};

} // namespace

Plotted plot_slice(const detail::OutputFile& file, const Input& expected, const Input& actual,
                   const Comparison& comparison) {
  Slice slice(expected.info(), comparison);
  slice.read(expected, actual);
  Plotted plot = slice.scales();
  const int64_t pitch = slice.width() + gap;
  const int64_t width = 3 * pitch - gap;
  std::vector<Colour> pixels(width * slice.height(), background);
  for (int64_t y = 0; y < slice.height(); ++y) {
    for (int64_t x = 0; x < slice.width(); ++x) {
      const Sample& sample = slice.at(y, x);
      Colour* pixel = &pixels[y * width + x];
      pixel[0] = colour_of(sample.expected, plot.low, plot.high, value_ramp);
      pixel[pitch] = colour_of(sample.actual, plot.low, plot.high, value_ramp);
      pixel[2 * pitch] = colour_of(sample.difference, -plot.largest_difference,
                                   plot.largest_difference, difference_ramp);
    }
  }
  write_png(file, pixels, width);
  return plot;
}

} // namespace blockwise::cli
