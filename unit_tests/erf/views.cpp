#include "erf/arguments.hpp"
#include "erf/calls.hpp"
#include "support/arrays.hpp"
#include "support/host_targets.hpp"

#include <cfenv>

namespace test {

using blockwise::detail::bit_cast;
using blockwise::detail::UnsignedOf;

template <class T> std::vector<T> one_by_one(InverseErf function, std::vector<T> values) {
  for (T& value : values) {
    value = invert(function, value);
  }
  return values;
}

template <class Space, class T>
std::vector<T> in_place(InverseErf function, const std::vector<T>& arguments) {
  const auto values = to_space<Space>(arguments);
  invert(Space(), function, values, values);
  return to_vector(values);
}

/// The products, and then the function of each, from one kernel that a compiler may contract.
template <class T>
std::pair<std::vector<T>, std::vector<T>> of_products(InverseErf function,
                                                      const std::vector<T>& factors) {
  const auto products = to_space<Exec>(factors);
  const auto results = to_space<Exec>(factors);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, factors.size()), KOKKOS_LAMBDA(int i) {
        results(i) = invert(function, results(i) * T(0.999));
        products(i) *= T(0.999);
      });
  return std::pair(to_vector(products), to_vector(results));
}

TEMPLATE_TEST_CASE("Kernels, Views and every instruction set give the host's bits", "[erf]", float,
                   double) {
  using T = TestType;
  for (const InverseErf function : all_functions) {
    CAPTURE(name_of(function));
    auto arguments = spread_arguments<T>(function, 200000);
    const auto edges = edge_arguments<T>(function);
    arguments.insert(arguments.end(), edges.begin(), edges.end());
    const T inf = std::numeric_limits<T>::infinity();
    arguments.insert(arguments.end(), {0, -T(0), 0.5, 1, -1, 2, inf, -inf});
    // Vectors with no lane in a tail, and then any bits at all.
    for (const T value : noise<T>({10000}).values) {
      arguments.push_back(T(0.5) + value / 4);
    }
    std::mt19937_64 random(3);
    for (int i = 0; i < 10000; ++i) {
      arguments.push_back(bit_cast<T>(UnsignedOf<T>(random())));
    }

    const auto expected = one_by_one(function, arguments);
    CHECK(same_bits(in_place<Exec>(function, arguments), expected));
    for_each_host_target([&] { CHECK(same_bits(in_place<Host>(function, arguments), expected)); });

    const auto [products, results] = of_products(function, arguments);
    CHECK(same_bits(results, one_by_one(function, products)));
  }
}

TEMPLATE_TEST_CASE("Arguments and results may have any two layouts", "[erf]", float, double) {
  using T = TestType;
  for (const Extents& extents :
       {Extents{1, 1, 1}, {0, 4, 5}, {3, 5, 7}, {1, 1, 1031}, {300, 1, 3}, {37, 20, 129}}) {
    const Array<T> arguments = noise<T>(extents);
    const auto expected = one_by_one(InverseErf::erfinv, arguments.values);
    for (const Layout from : all_layouts) {
      const Placed<T> source(arguments, from);
      for (const Layout to : all_layouts) {
        CAPTURE(extents, from, to);
        const Placed<T> target(Array<T>(extents), to);
        blockwise::erfinv(Exec(), source.template view<const T***>(), target.view());
        CHECK(same_bits(target.fetch().values, expected));
      }
      blockwise::erfinv(Exec(), source.view(), source.view());
      CHECK(same_bits(source.fetch().values, expected));
    }
  }
}

TEST_CASE("Views of rank 0 and 8 are inverted", "[erf]") {
  const auto values = noise<float>({2 * 3 * 2 * 3 * 2 * 3 * 2 * 5}).values;
  const auto expected = one_by_one(InverseErf::erfinv, values);
  const auto memory = to_space<Exec>(values);
  using Memory = Exec::memory_space;
  const Kokkos::View<float********, Kokkos::LayoutRight, Memory> right(memory.data(), 2, 3, 2, 3, 2,
                                                                       3, 2, 5);
  const Kokkos::View<float********, Kokkos::LayoutLeft, Memory> left("left", 2, 3, 2, 3, 2, 3, 2,
                                                                     5);
  blockwise::erfinv(Exec(), right, left);
  Kokkos::deep_copy(right, left);
  CHECK(same_bits(to_vector(memory), expected));

  const auto first = to_space<Exec>(values);
  blockwise::erfinv(Exec(), Kokkos::subview(first, 0), Kokkos::subview(first, 1));
  CHECK(to_vector(first)[1] == expected[0]);
}

TEST_CASE("Views of different extents, or two layouts of one array, are refused", "[erf]") {
  using Matrix = Kokkos::View<float**, Exec::memory_space>;
  CHECK_THROWS_WITH(blockwise::erfcinv(Exec(), Matrix("a", 3, 4), Matrix("b", 4, 3)),
                    "blockwise::erfcinv: the arguments are 3x4, but the results are 4x3");

  const Placed<float> square(Array<float>({4, 4}));
  const Kokkos::View<float**, Kokkos::LayoutLeft, Exec::memory_space> transposed(
      square.view().data(), 4, 4);
  CHECK_THROWS_WITH(blockwise::erfinv(Exec(), square.view<float**>(), transposed),
                    ContainsSubstring("differ in layout"));
}

TEST_CASE("The View form ignores the caller's rounding mode, and keeps it", "[erf]") {
  const auto arguments = spread_arguments<float>(InverseErf::erfcinv, 1000);
  const auto expected = one_by_one(InverseErf::erfcinv, arguments);
  std::fesetround(FE_UPWARD);
  const auto results = in_place<Exec>(InverseErf::erfcinv, arguments);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(same_bits(results, expected));
  CHECK(mode == FE_UPWARD);
}

} // namespace test
