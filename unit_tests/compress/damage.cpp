#include "compress/round_trip.hpp"

#include "compress/format/container.hpp"

namespace test {
namespace {

/// Small, with a constant block, and a coded one that has every section.
template <class T> Array<T> small_field() {
  auto field = waves<T>({6, 7, 40}, 3000);
  field.for_each_index([&](int i, int j, int k) { field(i, j, k) = k < 32 ? field(i, j, k) : 1; });
  int k = 0;
  for (const T value : {T(NAN), T(NAN), T(INFINITY), T(-INFINITY), T(1e35), T(2e35)}) {
    field(2, 3, ++k) = value;
  }
  return field;
}

} // namespace

TEST_CASE("Every flipped bit and every cut is an error", "[compress]") {
  const auto values = small_field<float>();
  const Bytes good = compressed(values, AbsoluteError{5e-3});
  const Placed<float> field(values);
  blockwise::Compressor plan(Exec(), field.view());
  const auto refused = [&](const Bytes& bytes) {
    const auto stream = to_space<Exec>(bytes);
    plan.decompress_async(stream, field.view());
    const bool reported = plan.wait().status != blockwise::Status::ok;
    try {
      plan.decompress(stream, field.view());
    } catch (const blockwise::Error&) {
      return reported;
    }
    return false;
  };
  for (std::size_t byte = 0; byte < good.size(); ++byte) {
    CAPTURE(byte);
    REQUIRE(refused({good.begin(), good.begin() + std::ptrdiff_t(byte)}));
    for (unsigned bit = 1; bit < 256; bit *= 2) {
      Bytes damaged = good;
      damaged[byte] ^= bit;
      REQUIRE(refused(damaged));
    }
  }
  CHECK(!refused(good));
  CHECK(misses(values, field.fetch(), 5e-3) == 0);
}

// With the checksum mended, any values may come out; but nothing outside the field may be touched.
TEMPLATE_TEST_CASE("A forged payload stays within bounds", "[compress]", float, double) {
  namespace detail = blockwise::detail;
  const auto values = small_field<TestType>();
  const Bytes good = compressed(values, AbsoluteError{2e-3});
  const detail::BoxRecord record =
      detail::Container::read("test", good.size(), good.data()).records[0];
  const Placed<TestType> field(values, Layout::right_with_halo);
  blockwise::Compressor plan(Exec(), field.view());
  std::mt19937 random(5);
  int refused = 0;
  constexpr int trials = 1500;
  for (int trial = 0; trial < trials; ++trial) {
    Bytes forged = good;
    auto* box = reinterpret_cast<std::uint32_t*>(&forged[record.offset]);
    std::uint32_t old_checksum = 0;
    const auto entry = detail::IndexEntry::read(box, 0, old_checksum);
    std::uint32_t* payload = box + entry.where;
    const std::uint32_t first = random() % (trial % 2 == 0 ? 24 : entry.size);
    const std::uint32_t end =
        std::min<std::uint32_t>(first + 1 + random() % 2 * (random() % 8), entry.size);
    for (std::uint32_t word = first; word < end; ++word) {
      const std::uint32_t choices[] = {payload[word] ^ 1U << random() % 32, std::uint32_t(random()),
                                       0, ~0U};
      payload[word] = choices[trial / 2 % 4];
    }
    entry.write(box, record.box.seed, 0, detail::checksum(payload, entry.size));
    plan.decompress_async(to_space<Exec>(forged), field.view());
    refused += int(plan.wait().status == blockwise::Status::damaged_block);
  }
  CHECK(refused > trials / 4);
  CHECK(refused < trials);
  CHECK(field.fetch().extents == values.extents);
}

TEST_CASE("Boxes that overlap as much as they leave out are refused", "[compress]") {
  const Bytes half = compressed(waves<float>({10, 20}), AbsoluteError{1e-3});
  const auto joined = [&](std::int64_t second) {
    Bytes stream(4 * half.size());
    blockwise::detail::ContainerWriter writer(
        {20, 20}, false, [&](std::uint64_t offset, std::uint64_t bytes, const void* source) {
          std::memcpy(&stream[offset], source, bytes);
        });
    writer.add({0, 0}, half.data(), half.size());
    writer.add({second, 0}, half.data(), half.size());
    writer.finish();
    return stream;
  };
  CHECK(info_of(joined(10)).boxes == 2);
  for (int second = 0; second < 10; ++second) {
    CHECK_THROWS_WITH(info_of(joined(second)), ContainsSubstring("do not add up"));
  }
}

TEST_CASE("Errors name their cause", "[compress]") {
  const auto values = waves<float>({10, 20, 30});
  const Bytes stream = compressed(values, AbsoluteError{1e-3});
  CHECK_THROWS_WITH(compressed(values, AbsoluteError{-1}),
                    ContainsSubstring("blockwise::compress") && ContainsSubstring("not -1"));
  CHECK_THROWS_WITH(compressed(values, RelativeError{NAN}), ContainsSubstring("not nan"));
  CHECK_THROWS_WITH(compressed(values, Psnr{INFINITY}), ContainsSubstring("PSNR"));
  CHECK_THROWS_WITH(compressed(values, Psnr{60, blockwise::ValueRange::between(2, 1)}),
                    ContainsSubstring("2 to 1"));
  CHECK_THROWS_WITH(restored<double>(stream, {10, 20, 30}), ContainsSubstring("holds float"));
  CHECK_THROWS_WITH(restored<float>(stream, {6000}),
                    ContainsSubstring("10x20x30") && ContainsSubstring("6000"));
  CHECK_THROWS_WITH(restored<float>(Bytes(500, 'x'), {10, 20, 30}),
                    ContainsSubstring("not a Blockwise stream"));
  CHECK_THROWS_WITH(restored<float>({stream.begin(), stream.end() - 4}, {10, 20, 30}),
                    ContainsSubstring("cut short"));
  Bytes newer = stream;
  newer[4] = 9;
  CHECK_THROWS_WITH(info_of(newer), ContainsSubstring("version 9"));

  const Placed<float> other(Array<float>({10, 20, 29}, 5));
  const auto bytes = to_space<Exec>(stream);
  CHECK_THROWS_WITH(blockwise::decompress(Exec(), bytes, other.view()),
                    ContainsSubstring("10x20x29"));
  CHECK_THROWS_WITH(blockwise::decompress(Exec(), bytes, other.view(), blockwise::Origin(0, 0, 2)),
                    ContainsSubstring("axis 2"));
  CHECK_THROWS_WITH(blockwise::decompress(Exec(), bytes, other.view(), blockwise::Origin(0, 0, -1)),
                    ContainsSubstring("outside"));
  CHECK_THROWS_WITH(
      blockwise::decompress(Exec(), Kokkos::subview(bytes, std::pair(1, 100)), other.view()),
      ContainsSubstring("multiple of 4"));
  CHECK(same_bits(other.fetch().values, Array<float>({10, 20, 29}, 5).values));
}

} // namespace test
