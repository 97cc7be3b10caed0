#include "compress/round_trip.hpp"

#include "compress/format/container.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <future>

namespace test {
namespace {

using blockwise::Status;

template <class T>
Array<T> restored_region(const Bytes& stream, const Origin& origin, const Extents& extents,
                         Layout layout) {
  const Placed<T> region(Array<T>(extents, T(12345)), layout);
  region.with_view([&](const auto& view) {
    blockwise::decompress(Exec(), to_space<Exec>(stream), view, origin);
  });
  return region.fetch();
}

template <class T> void check_random_regions(const Bytes& stream, const Array<T>& whole) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 25; ++trial) {
    Origin origin(0);
    Extents extents = whole.extents;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      origin.indices[axis] = std::int64_t(random() % extents[axis]);
      extents[axis] = int(random() % (extents[axis] - origin.indices[axis] + 1));
    }
    CAPTURE(whole.extents, origin.indices, extents);
    CHECK(same_bits(cut(whole, origin, extents).values,
                    restored_region<T>(stream, origin, extents, all_layouts[trial % 5]).values));
  }
}

int allocations = 0;

} // namespace

TEMPLATE_TEST_CASE("Any box decodes to the same values as the whole field", "[compress]", float,
                   double) {
  for (const Extents& extents :
       {Extents{37, 66, 70}, {150, 300}, {40000}, {3, 20000}, {130, 2, 140}, {50, 1, 9}}) {
    auto field = waves<TestType>(extents, 3000);
    std::fill_n(field.values.begin() + 100, field.values.size() / 9, NAN);
    for (const double bound : {0.0, 1e-7, 1e-3, 5.0}) {
      const Bytes stream =
          compressed(field, AbsoluteError{bound}, bound == 1e-7 ? Layout::left : Layout::right);
      check_random_regions(stream, restored<TestType>(stream, extents));
    }
  }
}

TEST_CASE("A region reads only its own blocks", "[compress]") {
  const auto field = waves<float>({64, 64, 64}, 3000);
  Bytes stream = compressed(field, AbsoluteError{1e-3});
  stream[17 * 4 + 7 * 16] ^= 1U; // in the index entry of the last block
  CHECK(misses(cut(field, Origin(5, 6, 7), {50, 20, 50}),
               restored_region<float>(stream, Origin(5, 6, 7), {50, 20, 50}, Layout::right),
               1e-3) == 0);
  CHECK_THROWS_WITH(restored_region<float>(stream, Origin(63, 63, 63), {1, 1, 1}, Layout::right),
                    ContainsSubstring("damaged"));
}

TEST_CASE("A stream of several boxes decodes as one field", "[compress]") {
  const auto field = waves<float>({50, 41, 70}, 3000);
  Bytes stream;
  blockwise::detail::ContainerWriter writer(
      {50, 41, 70}, false, [&](std::uint64_t offset, std::uint64_t bytes, const void* source) {
        stream.resize(std::max<std::size_t>(stream.size(), offset + bytes));
        std::memcpy(&stream[offset], source, bytes);
      });
  const auto add = [&](const Origin& origin, const Extents& extents, Layout layout) {
    const Bytes part = compressed(cut(field, origin, extents), AbsoluteError{1e-3}, layout);
    writer.add({origin.indices.begin(), origin.indices.end()}, part.data(), part.size());
  };
  add(Origin(14, 0, 33), {36, 41, 37}, Layout::left);
  add(Origin(0, 0, 0), {13, 41, 70}, Layout::right);
  add(Origin(13, 0, 0), {1, 41, 70}, Layout::right);
  add(Origin(14, 0, 0), {0, 41, 70}, Layout::right);
  add(Origin(14, 0, 0), {36, 41, 33}, Layout::right);
  writer.finish();
  CHECK(info_of(stream).boxes == 5);
  const auto whole = restored<float>(stream, field.extents);
  CHECK(misses(field, whole, 1e-3) == 0);
  check_random_regions(stream, whole);
}

TEST_CASE("A stream describes itself", "[compress]") {
  const Bytes stream = compressed(waves<double>({40, 50, 60}), AbsoluteError{0.125}, Layout::left);
  const blockwise::StreamInfo info = info_of(stream);
  CHECK(info.version == 1);
  CHECK(info.type == blockwise::ValueType::float64);
  CHECK(info.extents == std::vector<std::int64_t>{40, 50, 60});
  CHECK(info.first_index_fastest);
  CHECK(info.mode == blockwise::Mode::absolute);
  CHECK(info.bound == 0.125);
  CHECK(info.bytes == stream.size());
  CHECK(info.blocks == 2 * 4 * 2);
}

TEST_CASE("A plan is reusable, movable, and allocates nothing per call", "[compress]") {
  const auto values = waves<float>({40, 50, 60}, 3000);
  const Placed<float> field(values);
  const Placed<float> result(Array<float>(values.extents));
  const blockwise::Stream<Exec> buffer("buffer", blockwise::max_compressed_size(field.view()));
  // Kokkos itself reports an allocation of no bytes for each CUDA team launch.
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
        allocations += int(bytes > 0);
      });
  blockwise::Compressor first(Exec(), field.view());
  auto plan = std::move(first);
  CHECK(allocations > 0);
  for (const double fraction : {1e-2, 1e-4, 1e-3}) {
    allocations = 0;
    const std::uint64_t bytes = plan.compress(field.view(), RelativeError{fraction}, buffer);
    plan.decompress(buffer, result.view());
    CHECK(allocations == 0);
    Bytes stream = to_vector(buffer);
    stream.resize(bytes);
    CHECK(same_bits(stream, compressed(values, RelativeError{fraction})));
    CHECK(misses(values, result.fetch(), fraction * range_of(values)) == 0);
  }
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  const Placed<float> larger(Array<float>({40, 50, 70}));
  CHECK_THROWS_WITH(plan.compress(larger.view(), AbsoluteError{1}, buffer),
                    ContainsSubstring("40x50x70"));
}

TEST_CASE("Calls that do not fence leave their outcome on the device", "[compress]") {
  const auto values = waves<double>({40, 50, 60}, 3000);
  const Placed<double> field(values);
  const Placed<double> result(Array<double>(values.extents));
  const blockwise::Stream<Exec> buffer("buffer", blockwise::max_compressed_size(field.view()));
  const Kokkos::View<blockwise::Outcome, Exec> kept("kept");
  const Exec exec;
  blockwise::Compressor plan(exec, field.view());

  plan.compress_async(field.view(), RelativeError{1e-3}, buffer);
  Kokkos::deep_copy(exec, kept, plan.outcome());
  plan.decompress_async(buffer, result.view());
  CHECK(plan.wait().status == Status::ok);
  CHECK(misses(values, result.fetch(), 1e-3 * range_of(values)) == 0);
  const blockwise::Outcome outcome =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kept)();
  CHECK(outcome.status == Status::ok);
  CHECK(outcome.bytes == compressed(values, RelativeError{1e-3}).size());

  const Placed<double> transposed(Array<double>(values.extents, 5), Layout::left);
  plan.decompress_async(buffer, transposed.view());
  CHECK(plan.wait().status == Status::unexpected_stream);
  CHECK(same_bits(transposed.fetch().values, Array<double>(values.extents, 5).values));
}

#if KOKKOS_VERSION >= 40000 // earlier versions cannot make instances portably
TEST_CASE("Two plans work at once on two instances", "[compress]") {
  const auto instances = Kokkos::Experimental::partition_space(Exec(), 1, 1);
  const Array<float> values[] = {waves<float>({200, 200, 200}, 3000),
                                 noise<float>({200, 200, 200})};
  const Placed<float> fields[] = {Placed(values[0]), Placed(values[1])};
  std::vector<blockwise::Compressor<Exec, float>> plans;
  std::vector<blockwise::Stream<Exec>> buffers;
  for (int i = 0; i < 2; ++i) {
    plans.emplace_back(instances[i], fields[i].view());
    buffers.emplace_back("buffer", blockwise::max_compressed_size(fields[i].view()));
  }
  const auto launch =
      GENERATE(std::launch::deferred, std::launch::async); // one host thread, or two
  std::future<void> calls[2];
  for (int i = 0; i < 2; ++i) {
    calls[i] = std::async(launch, [&, i] {
      for (int repeat = 0; repeat < 5; ++repeat) {
        plans[i].compress_async(fields[i].view(), RelativeError{1e-3}, buffers[i]);
      }
      plans[i].decompress_async(buffers[i], fields[i].view());
    });
  }
  for (std::future<void>& call : calls) {
    call.get();
  }
  for (int i = 0; i < 2; ++i) {
    CHECK(plans[i].wait().status == Status::ok);
    const Bytes alone = compressed(values[i], RelativeError{1e-3});
    CHECK(same_bits(fields[i].fetch().values, restored<float>(alone, values[i].extents).values));
  }
}
#endif

TEST_CASE("A failed call leaves no stream in a reused buffer", "[compress]") {
  auto values = noise<float>({64, 32, 32});
  std::fill_n(values.values.begin(), values.values.size() / 2, 2.F);
  const Placed<float> field(Array<float>(values.extents, 1));
  const blockwise::Stream<Exec> buffer("buffer", 2000);
  blockwise::Compressor plan(Exec(), field.view());
  plan.compress(field.view(), AbsoluteError{1e-3}, buffer);
  CHECK_THROWS_AS(plan.compress(Placed<float>(values).view(), AbsoluteError{1e-3}, buffer),
                  blockwise::Error);
  CHECK_THROWS_AS(plan.decompress(buffer, field.view()), blockwise::Error);
}

TEST_CASE("A buffer need only hold the stream, and nothing is written past it", "[compress]") {
  const auto values = waves<float>({40, 50, 60}, 3000);
  const Placed<float> field(values);
  const std::size_t needed = compressed(values, AbsoluteError{1e-3}).size();
  blockwise::Compressor plan(Exec(), field.view());
  for (const std::size_t size :
       {std::size_t(0), std::size_t(100), needed / 2, needed - 1, needed}) {
    const auto memory = to_space<Exec>(Bytes(needed + 64, 0xAB));
    const auto buffer = Kokkos::subview(memory, std::pair(std::size_t(0), size));
    if (size < needed) {
      CHECK_THROWS_WITH(plan.compress(field.view(), AbsoluteError{1e-3}, buffer),
                        ContainsSubstring("needs " + std::to_string(needed)));
    } else {
      CHECK(plan.compress(field.view(), AbsoluteError{1e-3}, buffer) == needed);
    }
    const Bytes after = to_vector(memory);
    CHECK(std::all_of(after.begin() + std::ptrdiff_t(size), after.end(),
                      [](int byte) { return byte == 0xAB; }));
  }
}

} // namespace test
