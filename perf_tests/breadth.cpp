// The compressor and the wavelet on fields that nothing was tuned for, beside a plain cube of
// floats.
#include "spaces.hpp"

#include <blockwise/compare.hpp>
#include <blockwise/compress.hpp>
#include <blockwise/random.hpp>
#include <blockwise/wavelet.hpp>

namespace bench {
namespace {

enum class Content { rough, noise, masked };

struct Shape {
  const char* name;
  std::array<std::int64_t, 3> extents; ///< the last is the fastest
  int spacing = 1;                     ///< between the cells of a row
  int halo = 0;
  Content content = Content::rough;
  bool transposes = false; ///< restores into the other layout
};

template <class Exec, class T>
using Strided = Kokkos::View<T***, Kokkos::LayoutStride, typename Exec::memory_space>;

/// Waves with 1% of noise; perhaps with a coast, behind which all is 1e35.
template <class Exec, class T> void draw(const Strided<Exec, T>& field, Content content) {
  blockwise::fill_uniform(Exec(), field, blockwise::Seed{1});
  const std::int64_t rows = field.extent(1);
  const std::int64_t columns = field.extent(2);
  Kokkos::parallel_for(
      "draw", Range<Exec>(0, content == Content::noise ? 0 : field.size()),
      KOKKOS_LAMBDA(std::int64_t cell) {
        const std::int64_t i = cell / columns / rows;
        const std::int64_t j = cell / columns % rows;
        const std::int64_t k = cell % columns;
        const float wave =
            sinf(0.11F * float(i + k % 4096)) * cosf(0.07F * float(j + 2 * i % 4096));
        const bool is_land =
            content == Content::masked && sinf(0.02F * float(j)) + cosf(0.03F * float(k)) > 0.5F;
        field(i, j, k) = is_land ? T(1e35) : T(0.5F * wave) + field(i, j, k) / 100;
      });
}

template <class Exec, class T> struct Sample {
  explicit Sample(const Shape& shape)
      : input("input", span(shape)), output("output", span(shape)),
        field(view(input, shape, false)), restored(view(output, shape, shape.transposes)),
        plan(Exec(), field), stream("stream", blockwise::max_compressed_size(field)) {
    draw<Exec, T>(field, shape.content);
  }

  static std::int64_t span(const Shape& shape) {
    const auto [planes, rows, columns] = shape.extents;
    return planes * (rows + 2 * shape.halo) * (columns + 2 * shape.halo) * shape.spacing;
  }

  static Strided<Exec, T> view(const Flat<Exec, T>& memory, const Shape& shape, bool transposed) {
    const auto [planes, rows, columns] = shape.extents;
    const std::int64_t row = (columns + 2 * shape.halo) * shape.spacing;
    const std::int64_t plane = row * (rows + 2 * shape.halo);
    return Strided<Exec, T>(
        memory.data() + shape.halo * (row + 1),
        transposed ? Kokkos::LayoutStride(planes, 1, rows, planes, columns, planes * rows)
                   : Kokkos::LayoutStride(planes, plane, rows, row, columns, shape.spacing));
  }

  void run(const std::string& call) {
    if (call == "compress") {
      plan.compress(field, blockwise::AbsoluteError{bound}, stream);
    } else if (call == "decompress") {
      plan.decompress(stream, restored);
    } else {
      blockwise::forward_wavelet(Exec(), restored, blockwise::BlockShape{32, 32, 32});
      blockwise::inverse_wavelet(Exec(), restored, blockwise::BlockShape{32, 32, 32});
      Exec().fence();
    }
  }

  [[nodiscard]] double gigabytes() const { return double(field.size() * sizeof(T)) / 1e9; }

  static constexpr double bound = 1e-3;
  Flat<Exec, T> input;
  Flat<Exec, T> output;
  Strided<Exec, T> field;
  Strided<Exec, T> restored;
  blockwise::Compressor<Exec, T> plan;
  blockwise::Stream<Exec> stream;
};

template <class Exec, class T> void add_shape(const Shape& shape, const Shape& cube) {
  for (const std::string call : {"compress", "decompress", "wavelet"}) {
    if (call == "wavelet" && shape.content != Content::rough) {
      continue;
    }
    add_case("B1", shape.name + (", " + call), Exec::name(), [=](Case& current) {
      Sample<Exec, T> odd(shape);
      Sample<Exec, float> plain(cube);
      for (const char* first : {"compress", "decompress"}) {
        odd.run(first);
        plain.run(first);
      }
      const auto rates =
          current.rates({{"", [&] { odd.run(call); }}, {"", [&] { plain.run(call); }}}, 1);
      current.report(rates[0].value_or(0) * odd.gigabytes(), "a cube",
                     rates[1].value_or(0) * plain.gigabytes(), "GB/s");
      require(blockwise::compare(Exec(), odd.field, odd.restored).absolute.max <=
                  odd.bound * (call == "wavelet" ? 1.2 : 1),
              "a value misses its bound");
    });
  }
}

template <class Exec> void add_cases() {
  const std::int64_t n = options().small ? 32 : blockwise::detail::runs_on_host<Exec> ? 160 : 512;
  const std::int64_t side = n * 2 - 23;
  const std::int64_t cells = n * n * n;
  const Shape cube{"", {n, n, n}};
  for (const Shape& shape :
       std::vector<Shape>{{"16-cube", {16, 16, 16}},
                          {"ten times as large", {10 * n, n, n}},
                          {"33 planes", {33, side - 4, side}},
                          {"rows of 33", {side, side - 4, 33}},
                          {"3 planes", {3, 4 * side, 4 * side}},
                          {"rows of 3", {4 * side, 4 * side, 3}},
                          {"2-D", {1, 10 * side, 10 * side}},
                          {"1-D", {1, 1, cells + 1}},
                          {"inside a halo", {n, n, n}, 1, 3},
                          {"every other cell", {n, n, n}, 2},
                          {"other layout", {n, n, n}, 1, 0, Content::rough, true},
                          {"noise", {n, n, n}, 1, 0, Content::noise},
                          {"masked", {n, n, n}, 1, 0, Content::masked}}) {
    add_shape<Exec, float>(shape, cube);
  }
  add_shape<Exec, double>({"double", {n, n, n}}, cube);
}

} // namespace

void add_breadth_cases() {
#define BLOCKWISE_ADD(Space) add_cases<Space>();
  BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_ADD)
#undef BLOCKWISE_ADD
}

} // namespace bench
