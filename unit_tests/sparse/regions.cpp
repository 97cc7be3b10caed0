// Coordinates, boxes, messages and dense Views.
#include "sparse/model.hpp"

#include <blockwise/detail/sparse/assembly.hpp>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

namespace test {
namespace {

using blockwise::CellBox;
using Solid = blockwise::SparseGrid<Exec, 3, float>;

template <int Dim> bool holds(const CellBox<Dim>& box, const Coord<Dim>& cell) {
  bool inside = true;
  for (int axis = 0; axis < Dim; ++axis) {
    inside &= cell[axis] >= box.lower[axis] && cell[axis] < box.upper[axis];
  }
  return inside;
}

template <int Dim> CellBox<Dim> uneven_box() {
  CellBox<Dim> box{all<Dim>(-11), all<Dim>(3)};
  box.upper[0] = blob_radius<Dim> - 2;
  return box;
}

} // namespace

TEMPLATE_TEST_CASE_SIG("Cells may lie at either end of the coordinates", "[sparse]",
                       ((int Dim), Dim), 1, 2, 3) {
  using Grid = blockwise::SparseGrid<Exec, Dim, float>;
  const auto last = int(Grid::coordinate_limit - 1);
  const int first = -last - 1;
  std::map<Coord<Dim>, float> cells;
  for_each_in<Dim>({all<Dim>(0), all<Dim>(4)}, [&](Coord<Dim> cell) {
    for (int& along : cell.at) {
      along = std::array{first, -1, 0, last}[along];
    }
    cells.emplace(cell, float(cells.size()));
  });
  Grid grid(Exec(), -1);
  fill(grid, cells);
  CHECK(contents_of(grid) == cells);
  CHECK_THROWS_WITH(grid.dilate(Exec(), blockwise::Reach::star()),
                    ContainsSubstring("pass the limit"));
  CHECK_THROWS_WITH(grid.copy_from(Exec(), grid, {all<Dim>(first), all<Dim>(0)}, all<Dim>(-1)),
                    ContainsSubstring("outside the grid"));
  CHECK(contents_of(grid) == cells);
}

TEMPLATE_TEST_CASE_SIG("A grid finds its cells as they drift, scatter and gather", "[sparse]",
                       ((int Dim), Dim), 1, 2, 3) {
  using Grid = blockwise::SparseGrid<Exec, Dim, float>;
  const auto in_blocks = [](Coord<Dim> block) {
    for (int& along : block.at) {
      along *= Grid::edge;
    }
    return block;
  };
  std::vector<Coord<Dim>> probes{all<Dim>(INT_MIN), all<Dim>(INT_MAX), all<Dim>(1 << 23)};
  for_each_in<Dim>({all<Dim>(-16), all<Dim>(16)},
                   [&](Coord<Dim> block) { probes.push_back(in_blocks(block)); });
  Grid grid(Exec(), -1);
  std::map<Coord<Dim>, float> cells;
  const auto check = [&](bool is_compact) {
    std::vector<float> expected;
    expected.reserve(probes.size());
    for (const Coord<Dim>& probe : probes) {
      expected.push_back(cells.contains(probe) ? cells[probe] : -1);
    }
    REQUIRE(read(grid, probes) == expected);
    REQUIRE(contents_of(grid) == cells);
    REQUIRE(blockwise::detail::sparse::Access::store(grid).table().has_box() == is_compact);
  };

  for (int start = 4; start >= -14; --start) {
    CAPTURE(start);
    auto left = std::exchange(cells, {});
    for_each_in<Dim>({all<Dim>(start), all<Dim>(start + 10)}, [&](Coord<Dim> block) {
      cells.emplace(in_blocks(block), float(cells.size()));
      left.erase(in_blocks(block));
    });
    fill(grid, cells);
    std::vector<Coord<Dim>> gone;
    gone.reserve(left.size());
    for (const auto& cell : left) {
      gone.push_back(cell.first);
    }
    grid.erase(Exec(), placed(gone));
    check(true);
  }
  const Coord<Dim> far = all<Dim>(1 << 22);
  cells[far] = 5;
  fill(grid, cells);
  check(false);
  cells.erase(far);
  grid.erase(Exec(), placed(std::vector{far}));
  grid.shrink_to_fit(Exec());
  check(true);

  // One block does not pay for a new box in a large table.
  grid.reserve_blocks(Exec(), 5000);
  check(true);
  cells[all<Dim>(0)] = 6;
  fill(grid, cells);
  check(false);
}

TEST_CASE("The ends of the coordinates do not wrap around", "[sparse]") {
  constexpr int limit = 1 << 23;
  static_assert(Solid::coordinate_limit == limit);
  Solid grid(Exec(), -1);
  fill(grid,
       std::map<Coord<3>, float>{{{-limit, 0, 0}, 1}, {{limit - 1, 0, 0}, 2}, {{-1, 0, 0}, 3}});
  CHECK(read(grid, {{limit + 7, 0, 0}, {-limit - 1, 0, 0}, {2 * limit - 1, 0, 0}}) ==
        std::vector<float>(3, -1));
  CHECK_THROWS_WITH(fill(grid, std::map<Coord<3>, float>{{{0, 0, 0}, 1}, {{0, limit, 0}, 1}}),
                    ContainsSubstring("run from -8388608 to 8388607"));
  grid.apply_stencil(
      Exec(), KOKKOS_LAMBDA(const Solid::Neighbourhood& cell, float& value) {
        value = cell.get(1, 0, 0) + cell.get(-1, 0, 0);
      });
  CHECK(values_of(grid) == std::vector<float>(3, -2));
}

TEMPLATE_TEST_CASE_SIG("Boxes move between grids of different block edges", "[sparse]",
                       ((int Dim, int From, int To), Dim, From, To), (1, 64, 1024), (2, 32, 8),
                       (3, 4, 8), (3, 16, 4)) {
  using Pair = Kokkos::Array<std::int16_t, 3>;
  blockwise::BasicSparseGrid<Exec, Dim, From, float, Pair> source(Exec(), 0, Pair{1, 2, 3});
  blockwise::BasicSparseGrid<Exec, Dim, To, float, Pair> target{Exec()};
  const auto cells = blob<Dim>(1);
  auto expected = blob<Dim>(2);
  fill(source, cells);
  fill(target, expected);

  const CellBox<Dim> box = uneven_box<Dim>();
  const Coord<Dim> shift = all<Dim>(-7);
  std::map<Coord<Dim>, float> outside;
  for (const auto& [cell, value] : cells) {
    (holds(box, cell) ? expected[cell + shift] : outside[cell]) += value;
  }
  target.unpack(Exec(), source.pack(Exec(), box), shift, blockwise::Sum());
  CHECK(contents_of(target) == expected);
  CHECK(target.template get<1>(Exec(), shift)[2] == 3);
  CHECK(target.template get<1>(Exec(), all<Dim>(-30))[2] == 0);

  source.remove(Exec(), box);
  CHECK(contents_of(source) == outside);
  CHECK(source.get(Exec(), all<Dim>(0)) == 0);
  target.copy_from(Exec(), source, box);
  target.copy_from(Exec(), source, {box.upper, box.lower});
  CHECK(contents_of(target) == expected);

  CellBox<Dim> bounds{all<Dim>(1 << 20), all<Dim>(-(1 << 20))};
  for (const auto& [cell, value] : expected) {
    for (int axis = 0; axis < Dim; ++axis) {
      bounds.lower[axis] = std::min(bounds.lower[axis], cell[axis]);
      bounds.upper[axis] = std::max(bounds.upper[axis], cell[axis] + 1);
    }
  }
  CHECK(target.bounds(Exec()).lower == bounds.lower);
  CHECK(target.bounds(Exec()).upper == bounds.upper);
}

TEST_CASE("A box may be copied onto itself", "[sparse]") {
  // Whole blocks take another way.
  for (const Coord<3> shift : {Coord<3>{1, 0, -2}, Coord<3>{8, 0, -16}}) {
    Solid grid{Exec()};
    const auto cells = blob<3>();
    fill(grid, cells);
    grid.copy_from(Exec(), grid, uneven_box<3>(), shift);
    auto expected = cells;
    for (const auto& [cell, value] : cells) {
      if (holds(uneven_box<3>(), cell)) {
        expected[cell + shift] = value;
      }
    }
    CHECK(contents_of(grid) == expected);
  }
}

TEST_CASE("A message is reused if it is large enough, and refused if it is wrong", "[sparse]") {
  Solid grid{Exec()};
  fill(grid, blob<3>());
  Solid::Message message;
  const std::size_t large = grid.pack(Exec(), grid.bounds(Exec()), message);
  const std::size_t small = grid.pack(Exec(), {all<3>(0), all<3>(2)}, message);
  CHECK(message.size() == large);

  Solid target{Exec()};
  const auto part = [&](std::size_t first, std::size_t end) {
    return Kokkos::subview(message, std::pair(first, end));
  };
  CHECK_THROWS_WITH(target.unpack(Exec(), part(0, small - 1)), ContainsSubstring("cut short"));
  CHECK_THROWS_WITH(target.unpack(Exec(), part(1, small)), ContainsSubstring("multiple of 8"));
  CHECK_THROWS_WITH(target.unpack(Exec(), {}), ContainsSubstring("does not hold"));
  std::vector<std::uint8_t> bytes = to_vector(message);
  bytes[small - 8 * sizeof(float) - 1] = 0xFF; // the end of the last mask
  CHECK_THROWS_WITH(target.unpack(Exec(), placed(bytes)), ContainsSubstring("damaged"));
  CHECK_THROWS_WITH((blockwise::SparseGrid<Exec, 3, int>(Exec()).unpack(Exec(), message)),
                    ContainsSubstring("is float32, not int32"));
  target.unpack(Exec(), message);
  CHECK(target.cell_count(Exec()) == 8);
}

TEST_CASE("Dense Views of any layout go in and come out", "[sparse]") {
  const Layout layout = GENERATE(from_range(std::begin(all_layouts), std::end(all_layouts)));
  const Extents extents{19, 8, 27};
  const Coord<3> origin{-13, 8, 5};
  Array<float> field = noise<float>(extents);
  std::map<Coord<3>, float> expected;
  field.for_each_index([&](int i, int j, int k) {
    if (field(i, j, k) < 0 || k > 18) {
      field(i, j, k) = 7;
    } else {
      expected[origin + Coord<3>{i, j, k}] = field(i, j, k);
    }
  });
  Solid grid(Exec(), 7);
  grid.from_dense(Exec(), Placed(field, layout).view(), origin);
  CHECK(contents_of(grid) == expected);

  const Placed<float> copy(Array<float>(extents), layout);
  grid.to_dense(Exec(), copy.view(), origin);
  CHECK(copy.fetch().values == field.values);

  grid.from_dense(Exec(), copy.view(), origin, KOKKOS_LAMBDA(float value) { return value == 7; });
  CHECK(grid.cell_count(Exec()) == int64_t(field.values.size()));
  CHECK_THROWS_WITH(grid.from_dense(Exec(), copy.view(), {0, 0, (1 << 23) - 26}),
                    ContainsSubstring("along axis 2"));
}

TEST_CASE("A background of NaN stands for every NaN in a dense View", "[sparse]") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  blockwise::SparseGrid<Exec, 1, float> line(Exec(), nan);
  line.from_dense(Exec(), placed<float>({nan, 1, -nan, 0}), {-1});
  CHECK(contents_of(line) == std::map<Coord<1>, float>{{{0}, 1}, {{2}, 0}});
  line.from_dense(Exec(), List<float>());
  CHECK(line.cell_count(Exec()) == 2);
}

} // namespace test
