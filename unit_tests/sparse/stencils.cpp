// Stencils, boundaries, dilation and matrices, against plain loops.
#include "sparse/model.hpp"

#include <blockwise/sparse_matrix.hpp>

#include <catch2/generators/catch_generators.hpp>

#if defined(HAVE_KOKKOS_KERNELS)
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#endif

#define GRID_SHAPES ((int Dim, int Edge), Dim, Edge), (1, 256), (2, 16), (2, 64), (3, 4), (3, 8)

namespace test {
namespace {

using blockwise::Reach;

constexpr float background = -3;
template <int Dim, int Edge> using Grid = blockwise::BasicSparseGrid<Exec, Dim, Edge, float, int>;

template <int Dim> KOKKOS_INLINE_FUNCTION int weight_of(const Coord<Dim>& step) {
  int weight = 1;
  for (int axis = 0; axis < Dim; ++axis) {
    weight = (5 * weight + step[axis] + 1000000) % 23;
  }
  return weight;
}

/// A plain array around the cells, with a margin.
template <int Dim> class Dense {
public:
  explicit Dense(const std::map<Coord<Dim>, float>& cells)
      : m_values(std::size_t(std::pow(2 * half, Dim)), background) {
    for (const auto& [cell, value] : cells) {
      m_values[place(cell)] = value;
    }
  }
  float operator[](const Coord<Dim>& cell) const { return m_values[place(cell)]; }

private:
  static constexpr int half = blob_radius<Dim> + (Dim == 1 ? 600 : Dim == 2 ? 150 : 30);

  static std::size_t place(const Coord<Dim>& cell) {
    std::size_t index = 0;
    for (const int along : cell.at) {
      index = index * 2 * half + along + half;
    }
    return index;
  }

  std::vector<float> m_values;
};

/// Property 0 becomes a weighted sum of itself, and property 1 counts the active cells in that.
template <int Dim, int Edge>
void check_sum_over(Grid<Dim, Edge>& grid, const std::vector<Coord<Dim>>& steps) {
  const auto before = contents_of<0>(grid);
  auto counts = contents_of<1>(grid);
  const List<Coord<Dim>> list = placed(steps);
  using Around = typename Grid<Dim, Edge>::Neighbourhood;
  grid.template apply_stencil<0, 1>(
      Exec(), KOKKOS_LAMBDA(const Around& cell, float& sum, int& count) {
        sum = float(cell.index()[0]);
        for (std::size_t i = 0; i < list.size(); ++i) {
          sum += float(weight_of(list(i))) * cell.get(list(i));
          count += int(cell.contains(list(i)));
        }
      });

  const Dense<Dim> dense(before);
  auto sums = before;
  for (auto& [cell, sum] : sums) {
    sum = float(cell[0]);
    int& count = counts[cell];
    for (const Coord<Dim>& step : steps) {
      sum += float(weight_of(step)) * dense[cell + step];
      count += int(dense[cell + step] != background);
    }
  }
  CHECK(contents_of<0>(grid) == sums);
  CHECK(contents_of<1>(grid) == counts);
}

template <int Dim, int Edge> void remove_odd_values(Grid<Dim, Edge>& grid) {
  using Cell = typename Grid<Dim, Edge>::Cell;
  grid.prune(
      Exec(), KOKKOS_LAMBDA(const Cell& cell) {
        return int(cell.get()) % 2 != 0 || cell.index()[0] < -Edge;
      });
}

} // namespace

TEMPLATE_TEST_CASE_SIG("Stencils give what they do on a dense grid", "[sparse]", GRID_SHAPES) {
  Grid<Dim, Edge> grid(Exec(), background, 0);
  for (const Reach reach : {Reach::star(1), Reach::star(2), Reach::box(1), Reach::box(2)}) {
    CAPTURE(reach.radius, reach.has_corners);
    fill(grid, blob<Dim>());
    check_sum_over(grid, steps_within<Dim>(reach));
  }
  fill(grid, blob<Dim>());
  check_sum_over(grid, {all<Dim>(Edge), all<Dim>(-Edge), all<Dim>(Edge + 1), all<Dim>(-2 * Edge)});
}

TEMPLATE_TEST_CASE_SIG("Stencils see every change to the blocks", "[sparse]", GRID_SHAPES) {
  const auto steps = steps_within<Dim>(Reach::box());
  Grid<Dim, Edge> grid(Exec(), background, 0);
  check_sum_over(grid, steps);
  fill(grid, blob<Dim>(1));
  remove_odd_values(grid);
  check_sum_over(grid, steps);
  fill(grid, blob<Dim>(1));
  check_sum_over(grid, steps);
  fill(grid, blob<Dim>(1));
  grid.remove(Exec(), {all<Dim>(-1000), all<Dim>(0)});
  check_sum_over(grid, steps);
  grid.clear(Exec());
  fill(grid, blob<Dim>(2));
  check_sum_over(grid, steps);
}

TEST_CASE("Steps that the compiler knows reach the same cells", "[sparse]") {
  using Solid = blockwise::SparseGrid<Exec, 3, float>;
  Solid grid(Exec(), background);
  auto expected = blob<3>();
  fill(grid, expected);
  grid.apply_stencil(
      Exec(), KOKKOS_LAMBDA(const Solid::Neighbourhood& cell, float& value) {
        value = cell.get() + 2 * cell.get(1, 0, 0) + 3 * cell.get(-2, 0, 0) +
                4 * cell.get(0, -1, 0) + 5 * cell.get({0, 0, 2}) + 6 * cell.get(1, 2, -1) +
                float(cell.contains(0, 0, -1));
      });
  const Dense<3> dense(expected);
  for (auto& [cell, value] : expected) {
    const auto at = [&, own = cell](int x, int y, int z) { return dense[own + Coord<3>{x, y, z}]; };
    value += 2 * at(1, 0, 0) + 3 * at(-2, 0, 0) + 4 * at(0, -1, 0) + 5 * at(0, 0, 2) +
             6 * at(1, 2, -1) + float(at(0, 0, -1) != background);
  }
  CHECK(contents_of(grid) == expected);

  std::vector<Coord<3>> absent;
  for_each_in<3>({all<3>(-24), all<3>(24)}, [&](Coord<3> cell) {
    if (dense[cell] == background) {
      absent.push_back(cell);
    }
  });
  CHECK(read(grid, absent) == std::vector(absent.size(), background));
}

TEST_CASE("A stencil may reach further in some cells than in all others", "[sparse]") {
  using Solid = blockwise::SparseGrid<Exec, 3, float>;
  Solid grid(Exec(), background);
  auto expected = blob<3>();
  fill(grid, expected);
  grid.apply_stencil(
      Exec(), KOKKOS_LAMBDA(const Solid::Neighbourhood& cell, float& value) {
        value = cell.index()[0] > 8
                    ? cell.get(1, -1, 0) + 2 * cell.get(0, 0, -2) + float(cell.contains(0, 2, 1))
                    : cell.get(0, 1, 0);
      });
  const Dense<3> dense(expected);
  for (auto& [cell, value] : expected) {
    const auto at = [&, own = cell](int x, int y, int z) { return dense[own + Coord<3>{x, y, z}]; };
    value = cell[0] > 8 ? at(1, -1, 0) + 2 * at(0, 0, -2) + float(at(0, 2, 1) != background)
                        : at(0, 1, 0);
  }
  CHECK(contents_of(grid) == expected);
}

TEMPLATE_TEST_CASE_SIG("Boundaries and dilation follow the reach", "[sparse]", GRID_SHAPES) {
  const Reach reach = GENERATE(Reach::star(0), Reach::star(1), Reach::star(std::min(Edge, 16)),
                               Reach::box(1), Reach::box(2));
  CAPTURE(reach.radius, reach.has_corners);
  const auto cells = blob<Dim>();
  const auto steps = steps_within<Dim>(reach);
  std::map<Coord<Dim>, int> tags;
  auto dilated = cells;
  const Dense<Dim> dense(cells);
  for (const auto& [cell, value] : cells) {
    tags[cell] = 1;
    for (const Coord<Dim>& step : steps) {
      if (dense[cell + step] == background) {
        tags[cell] = 5;
        dilated[cell + step] = background;
      }
    }
  }

  Grid<Dim, Edge> grid(Exec(), background, 5);
  fill(grid, cells);
  grid.template tag_boundary<1>(Exec(), reach, 2);
  CHECK(contents_of<1>(grid) == tags);
  grid.dilate(Exec(), reach);
  CHECK(contents_of<0>(grid) == dilated);

  Grid<Dim, Edge> direct{Exec()};
  fill(direct, dilated);
  CHECK(grid.block_count() == direct.block_count());
}

TEST_CASE("A reach or bit that cannot be is refused", "[sparse]") {
  Grid<3, 4> grid{Exec()};
  CHECK_THROWS_WITH(grid.dilate(Exec(), Reach::box(5)),
                    ContainsSubstring("5, but must be from 0 to 4"));
  CHECK_THROWS_WITH(grid.tag_boundary<1>(Exec(), Reach::star(-1)),
                    ContainsSubstring("radius is -1"));
  CHECK_THROWS_WITH(grid.tag_boundary<1>(Exec(), Reach::star(), 32),
                    ContainsSubstring("no bit 32"));
  grid.dilate(Exec(), Reach::box());
  CHECK(grid.cell_count(Exec()) == 0);
}

#if defined(HAVE_KOKKOS_KERNELS)

TEST_CASE("An assembled matrix does what its stencil does", "[sparse]") {
  using Solid = blockwise::SparseGrid<Exec, 3, float>;
  using Matrix =
      KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Exec::memory_space>, void, int>;
  const Reach reach = GENERATE(Reach::star(2), Reach::box(1));
  const auto cells = blob<3>();
  Solid grid{Exec()};
  fill(grid, cells);
  const auto coefficient = KOKKOS_LAMBDA(const Solid::Neighbourhood& cell, const Coord<3>& step) {
    return cell.get() + weight_of(step);
  };
  const auto matrix = blockwise::assemble<Matrix>(Exec(), grid, reach, coefficient);

  const List<double> x("x", cells.size());
  const List<double> y("y", cells.size());
  grid.gather(Exec(), x);
  KokkosSparse::spmv("N", 1.0, matrix, x, 0.0, y);
  grid.scatter(Exec(), y);
  auto expected = cells;
  int entries = 0;
  const auto steps = steps_within<3>(reach);
  for (auto& [cell, sum] : expected) {
    sum = 0;
    for (const Coord<3>& step : steps) {
      if (const auto other = cells.find(cell + step); other != cells.end()) {
        sum += (cells.at(cell) + float(weight_of(step))) * other->second;
        ++entries;
      }
    }
  }
  CHECK(contents_of(grid) == expected);
  CHECK(matrix.nnz() == entries);

  const auto starts = to_vector(matrix.graph.row_map);
  const auto columns = to_vector(matrix.graph.entries);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    REQUIRE(std::is_sorted(columns.begin() + starts[row], columns.begin() + starts[row + 1]));
  }
  CHECK(blockwise::assemble<Matrix>(Exec(), Solid(Exec()), reach, coefficient).numRows() == 0);
}

#endif

} // namespace test
