// The C interface beside the C++ one, in a program that runs its own Kokkos.
#include "compress/round_trip.hpp"
#include "support/host_targets.hpp"

#include <blockwise/blockwise.h>
#include <blockwise/wavelet.hpp>

namespace test {
namespace {

template <class View> blockwise_field c_field(const View& view) {
  blockwise_field field{view.data(), int(sizeof(*view.data())), int(View::rank), {}, {}};
  for (int axis = 0; axis < field.rank; ++axis) {
    field.extents[axis] = std::int64_t(view.extent(axis));
    field.strides[axis] = std::int64_t(view.stride(axis));
  }
  return field;
}

template <class T, class Space> blockwise_field c_field(const Placed<T, Space>& placed) {
  return placed.with_view([](const auto& view) { return c_field(view); });
}

void succeed(blockwise_status status) {
  REQUIRE(std::string(blockwise_message()).empty());
  REQUIRE(status == BLOCKWISE_OK);
}

/// Through a buffer in the memory of `Space`.
template <class Space = Exec>
Bytes c_compressed(const blockwise_field& field, const blockwise_accuracy& accuracy,
                   blockwise_plan* plan = nullptr) {
  std::int64_t bytes = 0;
  succeed(blockwise_max_compressed_size(&field, &bytes));
  const auto buffer = to_space<Space>(Bytes(bytes));
  succeed(blockwise_compress(plan, &field, &accuracy, buffer.data(), bytes, &bytes));
  Bytes stream = to_vector(buffer);
  stream.resize(bytes);
  return stream;
}

template <class Space = Exec>
void c_restore(const Bytes& stream, const blockwise_field& field,
               const std::int64_t* origin = nullptr) {
  const auto placed = to_space<Space>(stream);
  succeed(blockwise_decompress(nullptr, placed.data(), placed.size(), &field, origin));
}

template <class T> blockwise_field reversed(blockwise_field field, int axis) {
  field.data = static_cast<const T*>(field.data) + (field.extents[axis] - 1) * field.strides[axis];
  field.strides[axis] = -field.strides[axis];
  return field;
}

template <class T> Array<T> reversed(const Array<T>& array, int axis) {
  Array<T> result = array;
  array.for_each_index([&](int i, int j, int k) {
    int at[] = {i, j, k};
    at[axis] = array.extent(axis) - 1 - at[axis];
    result(i, j, k) = array(at[0], at[1], at[2]);
  });
  return result;
}

constexpr blockwise_accuracy usual{BLOCKWISE_ABSOLUTE, 1e-3, 0, 0, 0, 0, 0};

} // namespace

TEMPLATE_TEST_CASE("C calls give the streams and values of C++ calls", "[c_api]", float, double) {
  using T = TestType;
  const auto range = blockwise::ValueRange::between(-3, 4);
  const std::pair<blockwise_accuracy, Accuracy> accuracies[] = {
      {usual, AbsoluteError{1e-3}},
      {{BLOCKWISE_RELATIVE, 1e-4, 1, -99, 0, 0, 0}, RelativeError{1e-4}},
      {{BLOCKWISE_RELATIVE, 1e-4, 0, -99, 1, -3, 4}, RelativeError{1e-4, range}},
      {{BLOCKWISE_PSNR, 60, 0, 0, 1, -3, 4}, Psnr{60, range}},
      {{BLOCKWISE_LATTICE, 1e-2, 0, 0, 0, 0, 0}, blockwise::LatticeError{1e-2}}};
  for (const Extents& extents : shapes_of_each_form()) {
    auto field = waves<T>(extents, 500);
    field.values[17] = -99;
    int turn = 0;
    for (const auto& [c_accuracy, accuracy] : accuracies) {
      const Layout layout = all_layouts[turn++];
      CAPTURE(extents, layout);
      const auto fill = c_accuracy.has_fill != 0 ? std::optional(FillValue{-99}) : std::nullopt;
      const Bytes stream = compressed(field, accuracy, layout, fill);
      CHECK(same_bits(stream, c_compressed(c_field(Placed(field, layout)), c_accuracy)));
      const Placed result(Array<T>(extents), layout);
      c_restore(stream, c_field(result));
      CHECK(same_bits(result.fetch().values, restored<T>(stream, extents).values));
    }
  }
}

TEST_CASE("A stream need not lie in the memory of its field", "[c_api]") {
  const auto field = waves<float>({37, 66, 70}, 500);
  const Bytes stream = compressed(field, AbsoluteError{1e-3});
  const auto expected = restored<float>(stream, field.extents).values;
  const Placed<float, Exec> here(field);
  const Placed<float, Host> on_host(field);
  CHECK(same_bits(stream, c_compressed<Host>(c_field(here), usual)));
  CHECK(same_bits(stream, c_compressed<Exec>(c_field(on_host), usual)));
  c_restore<Host>(stream, c_field(here));
  c_restore<Exec>(stream, c_field(on_host));
  CHECK(same_bits(expected, here.fetch().values));
  CHECK(same_bits(expected, on_host.fetch().values));
}

TEMPLATE_TEST_CASE("A negative stride walks an axis backwards", "[c_api]", float, double) {
  using T = TestType;
  for (const Extents& extents : shapes_of_each_form()) {
    const auto field = waves<T>(extents, 500);
    const Bytes stream = compressed(field, RelativeError{1e-3});
    const int edges[] = {32, 32, 32};
    const Placed transformed(field);
    const blockwise_field forwards = c_field(transformed);
    succeed(blockwise_forward_wavelet(&forwards, edges));
    for (int axis = 0; axis < int(extents.size()); ++axis) {
      CAPTURE(extents, axis);
      const Placed placed(reversed(field, axis));
      const blockwise_field backwards = reversed<T>(c_field(placed), axis);
      CHECK(same_bits(stream, c_compressed(backwards, {BLOCKWISE_RELATIVE, 1e-3, 0, 0, 0, 0, 0})));
      succeed(blockwise_forward_wavelet(&backwards, edges));
      CHECK(same_bits(reversed(placed.fetch(), axis).values, transformed.fetch().values));
      c_restore(stream, backwards);
      CHECK(same_bits(reversed(placed.fetch(), axis).values, restored<T>(stream, extents).values));
    }
  }
}

TEST_CASE("The C wavelet is the C++ wavelet", "[c_api]") {
  const auto values = noise<double>({20, 37, 70});
  const Placed expected(values, Layout::left_with_halo);
  const Placed actual(values, Layout::left_with_halo);
  const blockwise_field field = c_field(actual);
  const int edges[] = {8, 16, 64};
  blockwise::forward_wavelet(Exec(), expected.view(), blockwise::BlockShape{8, 16, 64});
  succeed(blockwise_forward_wavelet(&field, edges));
  CHECK(same_bits(expected.fetch().values, actual.fetch().values));
  blockwise::inverse_wavelet(Exec(), expected.view(), blockwise::BlockShape{8, 16, 64});
  succeed(blockwise_inverse_wavelet(&field, edges));
  CHECK(same_bits(expected.fetch().values, actual.fetch().values));
}

TEST_CASE("A C plan, a region, the range and a stream's header", "[c_api]") {
  auto values = waves<float>({37, 66, 70}, 500);
  values(1, 2, 3) = -5;
  values(3, 2, 1) = 7;
  values(4, 4, 4) = 99;
  const Placed placed(values, Layout::left);
  const blockwise_field field = c_field(placed);
  blockwise_plan* plan = nullptr;
  succeed(blockwise_plan_create(&field, &plan));
  const Bytes stream = c_compressed(field, usual, plan);
  CHECK(same_bits(stream, compressed(values, AbsoluteError{1e-3}, Layout::left)));
  const double fill = 99;
  double low = 0;
  double high = 0;
  succeed(blockwise_value_range(plan, &field, &fill, &low, &high));
  CHECK((low == -5 && high == 7));
  succeed(blockwise_plan_destroy(plan));

  blockwise_info info;
  succeed(blockwise_stream_info(to_space<Exec>(stream).data(), stream.size(), &info));
  CHECK((info.type == BLOCKWISE_FLOAT && info.rank == 3 && info.first_index_fastest == 1));
  CHECK(Extents(info.extents, info.extents + 3) == values.extents);
  CHECK((info.mode == BLOCKWISE_ABSOLUTE && info.setting == 1e-3 && info.bound == 1e-3));
  CHECK(info.bytes == std::int64_t(stream.size()));

  const auto whole = restored<float>(stream, values.extents);
  Array<float> expected({5, 40, 9});
  const Placed part(expected);
  expected.for_each_index(
      [&](int i, int j, int k) { expected(i, j, k) = whole(30 + i, 2 + j, 61 + k); });
  const std::int64_t origin[] = {30, 2, 61};
  c_restore(stream, c_field(part), origin);
  CHECK(same_bits(part.fetch().values, expected.values));
}

TEST_CASE("Start and stop leave a running Kokkos alone", "[c_api]") {
  succeed(blockwise_start());
  succeed(blockwise_stop());
  CHECK(Kokkos::is_initialized());
}

} // namespace test
