#include "support/host_targets.hpp"
#include "wavelet/convolution.hpp"

#include <blockwise/wavelet.hpp>

namespace test {
namespace {

using blockwise::BlockShape;

// The taps are given to 13 digits.
template <class T> constexpr double tolerance = sizeof(T) == 4 ? 1e-5 : 1e-11;

BlockShape shape_of(const Extents& edges) {
  return edges.size() == 1   ? BlockShape{edges[0]}
         : edges.size() == 2 ? BlockShape{edges[0], edges[1]}
                             : BlockShape{edges[0], edges[1], edges[2]};
}

template <class Space = Exec, class T>
Array<T> transformed(const Array<T>& field, const Extents& edges, Layout layout,
                     bool inverse = false) {
  const Placed<T, Space> placed(field, layout);
  placed.with_view([&](const auto& view) {
    inverse ? blockwise::inverse_wavelet(Space(), view, shape_of(edges))
            : blockwise::forward_wavelet(Space(), view, shape_of(edges));
  });
  return placed.fetch();
}

template <class T> void check_against_convolution(const Extents& extents, const Extents& edges) {
  const Array<T> field = noise<T>(extents);
  const Array<double> expected = convolve_blocks(field, edges);
  Array<T> coefficients(extents);
  std::copy(expected.values.begin(), expected.values.end(), coefficients.values.begin());
  for (const Layout layout : all_layouts) {
    CAPTURE(extents, edges, layout);
    CHECK(relative_error(expected.values, transformed(field, edges, layout).values) < tolerance<T>);
    CHECK(relative_error(field.values, transformed(coefficients, edges, layout, true).values) <
          tolerance<T>);
  }
}

} // namespace

TEST_CASE("The line 0..7 has its known coefficients", "[wavelet]") {
  Array<double> line({8});
  line.values = {0, 1, 2, 3, 4, 5, 6, 7};
  const std::vector<double> known{7.0111245, 5.0399015, 0.0333406,  1.9166173,
                                  0.1767767, 0,         -0.1290778, 0.6117089};
  CHECK(relative_error(known, transformed(line, {8}, Layout::right).values) < 1e-7);
  CHECK(relative_error(known, convolve_blocks(line, {8}).values) < 1e-7);
}

TEMPLATE_TEST_CASE("Fields match direct convolution", "[wavelet]", float, double) {
  for (const int edge : {8, 16, 32, 64, 128, 256}) {
    check_against_convolution<TestType>({5 * edge + 3}, {edge});
    check_against_convolution<TestType>({129, 255}, {edge, edge});
    check_against_convolution<TestType>({edge + 1, 2 * edge}, {edge, edge});
    check_against_convolution<TestType>({edge, 2 * edge}, {edge, edge});
    check_against_convolution<TestType>({67, 35, 70}, {edge, edge, edge});
    for (const Extents& tiny : {Extents{1, 1, 1}, {3, 5, 7}, {1, 300, 1}, {2, 1, 41}, {0, 4, 4}}) {
      check_against_convolution<TestType>(tiny, {edge, edge, edge});
    }
  }
  check_against_convolution<TestType>({64, 32, 96}, {32, 32, 32});
  check_against_convolution<TestType>({40, 300, 19}, {16, 256, 8});
  check_against_convolution<TestType>({260, 9, 130}, {256, 8, 128});
  check_against_convolution<TestType>({20, 33, 70}, {8, 32, 16});
  check_against_convolution<TestType>({3, 270, 260}, {8, 256, 256});
}

TEMPLATE_TEST_CASE("Thin fields match direct convolution", "[wavelet]", float, double) {
  for (int thin = 2; thin < 8; ++thin) {
    for (const Extents& edges : {Extents{32, 32, 32}, {8, 8, 8}, {16, 64, 8}}) {
      check_against_convolution<TestType>({41, 70, thin}, edges);
      check_against_convolution<TestType>({thin, 64, 33}, edges);
    }
  }
}

TEMPLATE_TEST_CASE("Blocks cut to every length match direct convolution", "[wavelet]", float,
                   double) {
  for (int n = 1; n < 32; ++n) {
    check_against_convolution<TestType>({32 + n, 17 + (n * 7) % 31, 64 - n}, {32, 32, 32});
  }
}

TEMPLATE_TEST_CASE("A batch is transformed block by block", "[wavelet]", float, double) {
  for (const Extents& edges :
       {Extents{8, 8, 8}, {16, 16, 16}, {32, 32, 32}, {8, 32, 16}, {16, 64}, {128}}) {
    CAPTURE(edges);
    Extents stacked = edges;
    stacked[0] *= 7;
    const Array<TestType> blocks = noise<TestType>(stacked);
    const auto batch = to_space<Exec>(blocks.values);
    blockwise::forward_wavelet_batch(Exec(), batch, shape_of(edges));
    CHECK(relative_error(convolve_blocks(blocks, edges).values, to_vector(batch)) <
          tolerance<TestType>);
  }
}

TEST_CASE("11x9x8 random cubes survive a round trip", "[wavelet]") {
  for (const int edge : {8, 32}) {
    const std::vector<float> values = noise<float>({11 * 9 * 8 * edge * edge * edge}).values;
    const auto batch = to_space<Exec>(values);
    blockwise::forward_wavelet_batch(Exec(), batch, BlockShape{edge, edge, edge});
    CHECK(relative_error(values, to_vector(batch)) > 0.5);
    blockwise::inverse_wavelet_batch(Exec(), batch, BlockShape{edge, edge, edge});
    CHECK(relative_error(values, to_vector(batch)) < 1e-5);
  }
}

TEMPLATE_TEST_CASE("The wavelet gives the same bits on every back end and instruction set",
                   "[wavelet]", float, double) {
  for (const Extents& extents : {Extents{40, 64, 75}, {3, 40, 75}, {150, 270}}) {
    const Array<TestType> field = noise<TestType>(extents);
    for (const int edge : {8, 16, 32, 64, 128}) {
      const Extents edges(extents.size(), edge);
      for (const bool inverse : {false, true}) {
        const auto here = transformed(field, edges, Layout::left, inverse);
        for_each_host_target([&] {
          CAPTURE(extents, edge, inverse);
          CHECK(same_bits(here.values,
                          transformed<Host>(field, edges, Layout::left, inverse).values));
        });
      }
    }
  }
}

// A GPU takes other paths once there are many blocks for each multiprocessor.
TEMPLATE_TEST_CASE("Large fields have the host's bits", "[wavelet]", float, double) {
  if (blockwise::detail::runs_on_host<Exec>) {
    SKIP("A CPU treats them like small ones.");
  }
  const std::pair<Extents, Extents> cases[] = {
      {{4250, 4099}, {64, 64}},         {{4097, 4224}, {128, 128}},
      {{270, 300, 259}, {128, 128, 8}}, {{4400, 4099}, {256, 256}},
      {{270, 300, 259}, {256, 256, 8}}, {{250, 213, 330}, {32, 32, 32}}};
  for (const auto& one : cases) {
    const Array<TestType> field = noise<TestType>(one.first);
    for (const bool inverse : {false, true}) {
      CAPTURE(one.first, one.second, inverse);
      CHECK(same_bits(transformed(field, one.second, Layout::left, inverse).values,
                      transformed<Host>(field, one.second, Layout::left, inverse).values));
    }
  }
}

/// Transforms each row, as a View, or as an array of `Length`.
template <class View, int Length> struct RowKernel {
  View rows;
  bool inverse;

  KOKKOS_FUNCTION void operator()(int row) const {
    if constexpr (Length == 0) {
      const auto line = Kokkos::subview(rows, row, Kokkos::ALL);
      inverse ? blockwise::inverse_wavelet_line(line) : blockwise::forward_wavelet_line(line);
    } else {
      typename View::value_type line[Length];
      for (int i = 0; i < Length; ++i) {
        line[i] = rows(row, i);
      }
      inverse ? blockwise::inverse_wavelet_line(line) : blockwise::forward_wavelet_line(line);
      for (int i = 0; i < Length; ++i) {
        rows(row, i) = line[i];
      }
    }
  }
};

template <class T, int Length> void check_lines(int length) {
  CAPTURE(length);
  const Array<T> field = noise<T>({5, length});
  const Placed<T> placed(field, Layout::left_with_halo);
  const auto rows = placed.template view<T**>();
  using Kernel = RowKernel<std::decay_t<decltype(rows)>, Length>;
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 5), Kernel{rows, false});
  CHECK(relative_error(convolve_blocks(field, {1, 256}).values, placed.fetch().values) <
        tolerance<T>);
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 5), Kernel{rows, true});
  CHECK(relative_error(field.values, placed.fetch().values) < tolerance<T>);
}

TEMPLATE_TEST_CASE("A line is transformed inside a kernel", "[wavelet]", float, double) {
  for (int length = 0; length <= 256; ++length) {
    check_lines<TestType, 0>(length);
  }
  check_lines<TestType, 8>(8);
  check_lines<TestType, 21>(21);
  check_lines<TestType, 100>(100);
}

TEST_CASE("A bad block shape is refused", "[wavelet]") {
  const Kokkos::View<float**, Exec> field("field", 16, 16);
  for (const int edge : {-8, 0, 4, 12, 512}) {
    CHECK_THROWS_WITH(blockwise::forward_wavelet(Exec(), field, BlockShape{8, edge}),
                      ContainsSubstring("forward_wavelet") &&
                          ContainsSubstring("not " + std::to_string(edge)));
  }
  CHECK_THROWS_WITH(blockwise::inverse_wavelet(Exec(), field, BlockShape{8, 8, 8}),
                    ContainsSubstring("rank 2"));
  const Kokkos::View<float*, Exec> batch("batch", 1000);
  CHECK_THROWS_WITH(blockwise::forward_wavelet_batch(Exec(), batch, BlockShape{8, 8, 8}),
                    ContainsSubstring("1000 values"));
}

} // namespace test
