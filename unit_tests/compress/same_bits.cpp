#include "compress/round_trip.hpp"
#include "support/hash.hpp"
#include "support/host_targets.hpp"

#include <cfenv>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace test {
namespace {

/// Has constant, raw and coded blocks, masks, nudges and exact values.
template <class T> Array<T> mixed_field(const Extents& extents) {
  auto field = waves<T>(extents, 2000);
  const auto random = noise<T>(extents).values;
  const std::size_t size = field.values.size();
  std::fill_n(field.values.begin(), size / 2, T(0.25));
  std::fill_n(field.values.begin() + size / 8 * 5, size / 50, T(1e35));
  for (std::size_t i = size / 2; i < size; i += 997) {
    field.values[i] = i % 3 == 0 ? T(NAN) : i % 3 == 1 ? T(-INFINITY) : random[i];
  }
  return field;
}

std::vector<Extents> mixed_shapes() { return {{70, 40, 45}, {270, 150}, {50000}}; }

std::vector<Accuracy> mixed_accuracies() {
  return {AbsoluteError{0},
          AbsoluteError{2e-8},
          AbsoluteError{1e-5},
          RelativeError{1e-3},
          RelativeError{3e-2},
          Psnr{40},
          Psnr{80},
          blockwise::LatticeError{1e-6},
          blockwise::LatticeError{3e-2}};
}

} // namespace

TEMPLATE_TEST_CASE("Streams and values are the same on every back end and instruction set",
                   "[compress]", float, double) {
  for (const Extents& extents : mixed_shapes()) {
    const auto field = mixed_field<TestType>(extents);
    for (const Accuracy& accuracy : mixed_accuracies()) {
      const Bytes stream = compressed(field, accuracy, Layout::left);
      const auto result = restored<TestType>(stream, extents);
      for_each_host_target([&] {
        CAPTURE(extents, accuracy.mode, accuracy.setting);
        CHECK(same_bits(stream, compressed<Host>(field, accuracy, Layout::left)));
        CHECK(same_bits(result.values, restored<TestType, Host>(stream, extents).values));
      });
    }
  }
}

// This fails when the encoder changes, or when a compiler or machine computes something else.
TEMPLATE_TEST_CASE("Streams and values have their recorded hash", "[compress]", float, double) {
  std::uint64_t usual = 0;
  std::uint64_t lattice = 0;
  for (const Extents& extents : mixed_shapes()) {
    for (const Accuracy& accuracy : mixed_accuracies()) {
      const Bytes stream = compressed(mixed_field<TestType>(extents), accuracy);
      std::uint64_t& hash = accuracy.mode == blockwise::Mode::lattice ? lattice : usual;
      hash = hash_of(restored<TestType>(stream, extents).values, hash_of(stream, hash));
    }
  }
  CHECK(usual == (sizeof(TestType) == 4 ? 0xB858F2D53D3567F9U : 0x7457CDD0F07F0FD3U));
  CHECK(lattice == (sizeof(TestType) == 4 ? 0x8013D657C2B46662U : 0x0AF58A35A2DF8EE6U));
}

TEMPLATE_TEST_CASE("Halos change no byte, and a stream decodes into any layout", "[compress]",
                   float, double) {
  for (const Extents& extents : mixed_shapes()) {
    const auto field = mixed_field<TestType>(extents);
    const RelativeError accuracy{1e-3};
    const Bytes right = compressed(field, accuracy, Layout::right);
    const Bytes left = compressed(field, accuracy, Layout::left);
    CHECK(same_bits(right, compressed(field, accuracy, Layout::right_with_halo)));
    CHECK(same_bits(right, compressed(field, accuracy, Layout::every_other)));
    CHECK(same_bits(left, compressed(field, accuracy, Layout::left_with_halo)));
    for (const Bytes& stream : {right, left}) {
      const auto expected = restored<TestType>(stream, extents);
      for (const Layout layout : all_layouts) {
        CHECK(same_bits(expected.values, restored<TestType>(stream, extents, layout).values));
      }
    }
  }
}

TEST_CASE("The caller's floating-point mode changes nothing, and is kept", "[compress]") {
  const auto field = scaled(waves<float>({33, 34, 35}, 2000), 3e-36);
  const RelativeError accuracy{4e-3};
  const Bytes expected = compressed(field, accuracy);
  const auto expected_values = restored<float>(expected, field.extents).values;
  CHECK(expected.size() < field.values.size());

  std::fenv_t usual;
  std::fegetenv(&usual);
  std::fesetround(FE_UPWARD);
#if defined(__SSE__)
  constexpr unsigned flush_denormals = 0x8040;
  _mm_setcsr(_mm_getcsr() | flush_denormals);
#endif
  const Bytes stream = compressed(field, accuracy);
  const auto values = restored<float>(stream, field.extents).values;
  CHECK(std::fegetround() == FE_UPWARD);
#if defined(__SSE__)
  CHECK((_mm_getcsr() & flush_denormals) == flush_denormals);
#endif
  std::fesetenv(&usual);
  CHECK(same_bits(stream, expected));
  CHECK(same_bits(values, expected_values));
}

} // namespace test
