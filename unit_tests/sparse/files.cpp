// Saved maps and grids, and what VTK output refuses. test_vtk.py reads that output.
#include "io/files.hpp"
#include "sparse/model.hpp"

#include "compress/format/checksum.hpp"

namespace test {
namespace {

using Vector = Kokkos::Array<double, 2>;
using Plane = blockwise::BasicSparseGrid<Exec, 2, 8, std::int16_t>;

std::string with_checksum(std::vector<std::uint32_t> words) {
  words.push_back(blockwise::detail::checksum(words.data(), words.size()));
  return bytes_in(words);
}

/// Cells (1, 0), (2, 4) and (-1, 8) with the values 5, 6 and 7, as docs/format.md lays them out.
std::vector<std::uint32_t> plane_words() {
  return {0x50535742, 0x45535241, 1,          0x00010602, 2, 0, 3, 0, // header
          2,          1,          9,          0,                      // int16, and its background
          0,          0,          0x80000000, 1,                      // keys
          2,          4,          0x80,       0,                      // masks
          0x00060005, 7};
}

Plane plane() {
  Plane grid(Exec(), 9);
  fill(grid, std::map<Coord<2>, std::int16_t>{{{1, 0}, 5}, {{2, 4}, 6}, {{-1, 8}, 7}});
  return grid;
}

} // namespace

TEST_CASE("A saved grid comes back with the same bits, order and backgrounds", "[sparse]") {
  using Grid = blockwise::SparseGrid<Exec, 3, float, Vector, bool>;
  const Folder folder;
  Grid grid(Exec(), -1, Vector{1, 2}, true);
  fill(grid, std::map<Coord<3>, float>{{{900, 0, 0}, -0.0F}, {{0, -900, 0}, -std::nanf("7")}});
  fill(grid, blob<3>());
  grid.for_each_cell(
      Exec(), KOKKOS_LAMBDA(const Grid::Cell& cell) {
        cell.get<1>()[1] = cell.index()[2] / 3.0;
        cell.get<2>() = cell.get() > 50;
      });
  grid.save(Exec(), folder / "grid");

  Grid loaded{Exec()};
  fill(loaded, std::map<Coord<3>, float>{{{77, 77, 77}, 1}});
  loaded.load(Exec(), folder / "grid");
  CHECK(cells_of(loaded) == cells_of(grid));
  CHECK(same_bits(values_of<0>(loaded), values_of<0>(grid)));
  CHECK(same_bits(read<1>(loaded, cells_of(grid)), values_of<1>(grid)));
  CHECK(loaded.get(Exec(), {77, 77, 77}) == -1);
  CHECK(loaded.get(Exec(), {901, 0, 0}) == -1);
  loaded.save(Exec(), folder / "again");
  CHECK(folder.read("again") == folder.read("grid"));

  Grid(Exec()).save(Exec(), folder / "empty");
  loaded.load(Exec(), folder / "empty");
  CHECK(loaded.cell_count(Exec()) == 0);

  blockwise::BlockMap<Exec, 64, float> map{Exec()};
  const std::map<uint64_t, float> cells{{0, 1}, {~uint64_t(0), 2}};
  fill(map, cells);
  map.save(Exec(), folder / "map");
  map.clear(Exec());
  map.load(Exec(), folder / "map");
  CHECK(contents_of(map) == cells);
}

TEST_CASE("A saved grid has the documented bytes", "[sparse]") {
  const Folder folder;
  plane().save(Exec(), folder / "grid");
  CHECK(folder.read("grid") == with_checksum(plane_words()));
}

TEST_CASE("A damaged file is refused, and the grid stays as it was", "[sparse]") {
  const Folder folder;
  Plane grid = plane();
  const auto before = contents_of(grid);
  const auto load = [&](const std::string& bytes) {
    grid.load(Exec(), folder.write("grid", bytes));
  };
  const std::string sound = with_checksum(plane_words());
  for (std::size_t i = 0; i < sound.size(); ++i) {
    CAPTURE(i);
    std::string damaged = sound;
    damaged[i] = char(damaged[i] ^ 1 << i % 8);
    CHECK_THROWS_AS(load(damaged), blockwise::Error);
    CHECK_THROWS_AS(load(sound.substr(0, i)), blockwise::Error);
  }
  CHECK_THROWS_WITH(load(sound + "x"), ContainsSubstring("93 bytes, but its header asks for 92"));

  const auto forged = [&](const std::map<int, std::uint32_t>& changes) {
    std::vector<std::uint32_t> words = plane_words();
    for (const auto& [place, word] : changes) {
      words[place] = word;
    }
    load(with_checksum(words));
  };
  CHECK_THROWS_WITH(forged({{2, 2}}), ContainsSubstring("format version 2"));
  CHECK_THROWS_WITH(forged({{4, 1000000000}}), ContainsSubstring("cut short"));
  const auto contradiction = ContainsSubstring("contradict");
  CHECK_THROWS_WITH(forged({{14, 0}, {15, 0}}), contradiction); // one key twice
  CHECK_THROWS_WITH(forged({{12, 0x7FFFFFFF}}), contradiction); // a block past the limit
  CHECK_THROWS_WITH(forged({{16, 0xFF}}), contradiction);       // more cells than values
  CHECK_THROWS_WITH(forged({{16, 3}, {18, 0}}), contradiction); // an empty block
  CHECK(contents_of(grid) == before);
}

TEST_CASE("A file of another kind of grid is refused by what differs", "[sparse]") {
  using blockwise::BasicSparseGrid;
  const Folder folder;
  const std::string path = folder / "grid";
  plane().save(Exec(), path);
  const auto load = [&](auto grid) { grid.load(Exec(), path); };
  CHECK_THROWS_WITH(load(blockwise::BlockMap<Exec, 64, std::int16_t>(Exec())),
                    ContainsSubstring("a 2-D grid, not a block map"));
  CHECK_THROWS_WITH(load(BasicSparseGrid<Exec, 2, 8, Vector>(Exec())),
                    ContainsSubstring("int16, not float64[2]"));
  CHECK_THROWS_WITH(load(BasicSparseGrid<Exec, 2, 8, int, int>(Exec())),
                    ContainsSubstring("1 properties, not 2"));
  CHECK_THROWS_WITH(load(BasicSparseGrid<Exec, 2, 16, std::int16_t>(Exec())),
                    ContainsSubstring("64 cells, not 256"));
  CHECK_THROWS_WITH(plane().load(Exec(), folder / "missing"), ContainsSubstring("missing"));
}

TEST_CASE("VTK output refuses what no reader could take", "[sparse]") {
  const Folder folder;
  const auto write = [&](const blockwise::VtkOptions& options) {
    plane().write_vtk(Exec(), folder / "grid.vtu", options);
  };
  CHECK_THROWS_WITH(write({{"a", "b"}}), ContainsSubstring("2 names"));
  CHECK_THROWS_WITH(write({{""}}), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(write({{"caf\xE9"}}), ContainsSubstring("not UTF-8"));
  CHECK_THROWS_WITH(write({{"a\x01"}}), ContainsSubstring("XML cannot hold"));
  CHECK_THROWS_WITH(write({{}, {1, 0, 1}}), ContainsSubstring("spacing 0"));
  CHECK(folder.files() == 0);
  write({});
  CHECK_THAT(folder.read("grid.vtu"),
             ContainsSubstring("NumberOfPoints=\"12\" NumberOfCells=\"3\""));
}

} // namespace test
