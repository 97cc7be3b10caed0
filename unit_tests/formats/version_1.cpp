// Files of version 1, which every release must open with the same bits. Never write them again.
// The hashes are of what cli/reference_decoder.py makes of them.
#include "compress/round_trip.hpp"
#include "sparse/model.hpp"
#include "support/hash.hpp"
#include "support/host_targets.hpp"

#include <blockwise/snapshot_store.hpp>

#include <fstream>

namespace test {
namespace {

std::string stored(const std::string& name) { return STORED_FILES + name; }

template <class T> void check_stream(const Bytes& stream, const Extents& extents, uint64_t hash) {
  for (const Layout layout : {Layout::right, Layout::left}) {
    CHECK(hash_of(restored<T>(stream, extents, layout).values) == hash);
  }
  for_each_host_target([&] { CHECK(hash_of(restored<T, Host>(stream, extents).values) == hash); });
}

template <class T> void check_file(const std::string& name, const Extents& extents, uint64_t hash) {
  CAPTURE(name);
  std::ifstream file(stored(name), std::ios::binary);
  check_stream<T>({std::istreambuf_iterator<char>(file), {}}, extents, hash);
}

} // namespace

TEST_CASE("Streams and checkpoints of version 1 decode to their bits", "[formats]") {
  check_file<float>("cubes_absolute.bwz", {33, 35, 70}, 0x45D7D2A2892E8E1EU);
  check_file<double>("cubes_relative_double.bwz", {34, 19, 33}, 0x408DE43111D36493U);
  check_file<float>("sheets_psnr.bwz", {130, 140}, 0xAE460A839288F280U);
  check_file<double>("sheet_fine_double.bwz", {9, 130}, 0xC651A7460AF7507EU);
  check_file<float>("runs_lattice.bwz", {16500}, 0xC215945745E39E10U);
  check_file<float>("raw.bwz", {3, 5, 7}, 0x2B1B7D2203FAD73CU);
  check_file<float>("checkpoint.bwz", {20, 40, 35}, 0x3FE1BE40530BEEF7U);
}

TEST_CASE("A snapshot file of version 1 has its steps", "[formats]") {
  // Steps 5, -2, 7 and 5 were put, and 7 was erased.
  const blockwise::SnapshotFile file(stored("steps.bws"));
  REQUIRE(file.steps() == std::vector<int64_t>{-2, 5});
  check_stream<float>(to_vector(file.stream(Exec(), -2)), {30, 40}, 0x8C9D350B1AA92592U);
  check_stream<float>(to_vector(file.stream(Exec(), 5)), {30, 40}, 0xAC971FF2C99FB4C7U);
}

TEST_CASE("A sparse grid of version 1 has its cells", "[formats]") {
  blockwise::SparseGrid<Exec, 3, float, Kokkos::Array<double, 2>, bool> grid{Exec()};
  grid.load(Exec(), stored("grid.sparse"));
  CHECK(grid.cell_count(Exec()) == 60);
  CHECK(grid.get(Exec(), {0, 0, 1}) == -1);
  for (int i = -30; i < 30; ++i) {
    const Coord<3> cell{i, i * i / 16, -i / 3};
    const auto vector = read<1>(grid, {cell})[0];
    CHECK(grid.get(Exec(), cell) == float(i) / 4);
    CHECK(std::pair(vector[0], vector[1]) == std::pair(i / 3.0, -1.0 * i));
    CHECK(grid.get<2>(Exec(), cell) == (i % 2 == 0));
  }
}

TEST_CASE("A sparse map of version 1 has its cells", "[formats]") {
  blockwise::BlockMap<Exec, 64, std::int16_t> map{Exec()};
  map.load(Exec(), stored("map.sparse"));
  std::map<uint64_t, std::int16_t> expected;
  for (int bit = 0; bit < 64; ++bit) {
    expected[uint64_t(1) << bit] = std::int16_t(-bit);
  }
  CHECK(contents_of(map) == expected);
  CHECK(map.get(Exec(), 3) == 9);
}

} // namespace test
