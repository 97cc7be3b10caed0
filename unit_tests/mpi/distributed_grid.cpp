// Halos against a rule for each cell, and all else against a grid of one process.
#include "mpi/boxes.hpp"

namespace test {
namespace {

using blockwise::BasicDistributedGrid;
using blockwise::BasicSparseGrid;
using blockwise::Decomposition;

struct InSpace {
  using Grid = Solid<BasicDistributedGrid>;
  using Single = Solid<BasicSparseGrid>;
};
struct InPlane {
  using Grid = Flat<BasicDistributedGrid>;
  using Single = Flat<BasicSparseGrid>;
};

template <int Dim> struct Edit {
  enum Kind { both, first, second, erasure };

  Coord<Dim> cell;
  Kind kind;
  unsigned number;
};

template <class Editor, int Dim> struct MakeEdits {
  Editor editor;
  List<Edit<Dim>> edits;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    const Edit<Dim> edit = edits(i);
    const auto first = value_for<typename Editor::template Type<0>>(edit.number);
    const auto second = value_for<typename Editor::template Type<1>>(edit.number);
    if (edit.kind == edit.both) {
      editor.insert(edit.cell, first, second);
    } else if (edit.kind == edit.first) {
      editor.template insert<0>(edit.cell, first);
    } else if (edit.kind == edit.second) {
      editor.template insert<1>(edit.cell, second);
    } else {
      editor.erase(edit.cell);
    }
  }
};

template <class Grid> void sum_into(Grid& grid, const std::vector<Edit<Grid::dim>>& edits) {
  const MakeEdits<typename Grid::Editor, Grid::dim> kernel{grid.editor(), placed(edits)};
  grid.edit(
      Exec(), [&](const auto& /*editor*/) { launch(edits.size(), kernel); }, blockwise::Sum());
}

template <int Dim> unsigned number_of(const Coord<Dim>& cell) {
  unsigned number = 1;
  for (const int along : cell.at) {
    number = (number ^ number >> 13 ^ unsigned(along)) * 2654435761U;
  }
  return number >> 7;
}

/// Leaves out a third of the cells, and some whole blocks.
template <class Grid> bool is_active(Coord<Grid::dim> cell) {
  const bool is_chosen = number_of(cell) % 3 != 0;
  for (int& along : cell.at) {
    along &= -Grid::edge;
  }
  return is_chosen && number_of(cell) % 5 != 0;
}

template <class Grid> void fill_box(Grid& grid, const CellBox<Grid::dim>& box) {
  std::vector<Edit<Grid::dim>> edits;
  if (holds(box, box.lower)) {
    for_each_in(box, [&](const auto& cell) {
      if (is_active<Grid>(cell)) {
        edits.push_back({cell, Edit<Grid::dim>::both, number_of(cell)});
      }
    });
  }
  sum_into(grid, edits);
}

template <int Dim>
Coord<Dim> wrapped(Coord<Dim> cell, const CellBox<Dim>& domain, const Decomposition<Dim>& how) {
  for (int axis = 0; axis < Dim; ++axis) {
    const int period = domain.upper[axis] - domain.lower[axis];
    if (how.periodic[axis]) {
      cell[axis] = domain.lower[axis] + (cell[axis] - domain.lower[axis] + 4 * period) % period;
    }
  }
  return cell;
}

template <int Dim> bool is_seen(const Coord<Dim>& cell, const Decomposition<Dim>& how) {
  int axes_outside = 0;
  int farthest = 0;
  for (int axis = 0; axis < Dim; ++axis) {
    const int away =
        std::max(how.box.lower[axis] - cell[axis], cell[axis] + 1 - how.box.upper[axis]);
    axes_outside += int(away > 0);
    farthest = std::max(farthest, away);
  }
  return holds(how.box, how.box.lower) && farthest <= how.halo.radius &&
         (axes_outside <= 1 || how.halo.has_corners);
}

/// Counts the cells in and around the domain that do not read as they should.
template <int P, class Grid, class Expected>
int wrong_reads(const Grid& grid, const Decomposition<Grid::dim>& how, const Expected& expected) {
  const auto domain = domain_of<Grid>();
  const auto margin = all<Grid::dim>(how.halo.radius + 1);
  std::vector<Coord<Grid::dim>> cells;
  for_each_in<Grid::dim>({domain.lower - margin, domain.upper + margin},
                         [&](const auto& cell) { cells.push_back(cell); });
  const auto values = read<P>(grid, cells);
  int wrong = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto image = wrapped(cells[i], domain, how);
    const bool is_there = is_seen(cells[i], how) && holds(domain, image) && is_active<Grid>(image);
    const auto value =
        is_there ? expected(cells[i], number_of(image)) : grid.template background<P>();
    wrong += int(bytes_of(values[i]) != bytes_of(value));
  }
  return wrong;
}

struct Negate {
  template <class Cell> KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    cell.template get<0>() *= -1;
  }
};

TEMPLATE_TEST_CASE("A halo has the cells within reach, and the properties that were exchanged",
                   "[grid]", InSpace, InPlane) {
  using Grid = typename TestType::Grid;
  using First = typename Grid::template Value<0>;
  using Second = typename Grid::template Value<1>;
  const Reach reaches[] = {Reach::box(1), Reach::star(2), Reach::box(Grid::edge + 1),
                           Reach::star(Grid::edge), Reach::box(0)};
  for_each_group([&](const Group& group) {
    for (unsigned seed = 0; seed < 8; ++seed) {
      CAPTURE(seed);
      Decomposition<Grid::dim> how{random_boxes<Grid>(group.size, seed)[group.rank],
                                   reaches[seed % 5]};
      for (int axis = 0; axis < Grid::dim; ++axis) {
        how.periodic[axis] = (seed >> axis & 1) != 0;
      }
      Grid grid(Exec(), group.comm, how, value_for<First>(5), value_for<Second>(6));
      fill_box(grid, how.box);
      const int64_t own_cells = grid.cell_count(Exec());
      const auto second = [](auto /*cell*/, unsigned number) { return value_for<Second>(number); };
      const auto first_times = [&](int in_box, int in_halo) {
        return [&how, in_box, in_halo](auto cell, unsigned number) {
          return value_for<First>(number) * First(holds(how.box, cell) ? in_box : in_halo);
        };
      };

      grid.template exchange_halos<0>(Exec()); // the first one brings all
      CHECK(wrong_reads<0>(grid, how, first_times(1, 1)) == 0);
      CHECK(wrong_reads<1>(grid, how, second) == 0);
      CHECK(grid.cell_count(Exec()) == own_cells);

      grid.for_each_cell(Exec(), Negate());
      grid.template exchange_halos<1>(Exec());
      CHECK(wrong_reads<0>(grid, how, first_times(-1, 1)) == 0);
      CHECK(wrong_reads<1>(grid, how, second) == 0);
      grid.exchange_halos(Exec());
      CHECK(wrong_reads<0>(grid, how, first_times(-1, -1)) == 0);
      CHECK(wrong_reads<1>(grid, how, second) == 0);
    }
  });
}

/// Lone edits all over the domain, many of one cell, and rows that cross the boxes.
template <class Grid> std::vector<Edit<Grid::dim>> random_edits(unsigned seed, int kinds) {
  using Own = Edit<Grid::dim>;
  std::mt19937 random(seed);
  const auto domain = domain_of<Grid>();
  const int width = domain.upper[0] - domain.lower[0];
  std::vector<Own> edits;
  for (unsigned left = random() % 3 == 0 ? 0 : random() % 900; left > 0; --left) {
    Coord<Grid::dim> cell{};
    for (int& along : cell.at) {
      along = left % 4 == 0 ? -int(random() % 2) : domain.lower[0] + int(random() % width);
    }
    const auto kind = typename Own::Kind(random() % kinds);
    for (int row = left % 50 == 1 ? width : 1; row > 0 && holds(domain, cell); --row, ++cell[0]) {
      edits.push_back({cell, kind, unsigned(random())});
    }
  }
  return edits;
}

TEMPLATE_TEST_CASE("Edits from any rank give the bits that a single grid has", "[grid]", InSpace,
                   InPlane) {
  using Grid = typename TestType::Grid;
  for_each_group([](const Group& group) {
    for (unsigned seed = 0; seed < 3; ++seed) {
      const auto domain = domain_of<Grid>();
      Decomposition<Grid::dim> how{random_boxes<Grid>(group.size, seed)[group.rank]};
      how.periodic[0] = seed == 1;
      Grid grid(Exec(), group.comm, how);
      typename TestType::Single single{Exec()};
      for (unsigned round = 0; round < 6; ++round) {
        CAPTURE(seed, round);
        const auto edits_of = [&](int rank) {
          return random_edits<Grid>(100 * seed + 10 * round + rank, 3 + int(round % 2));
        };
        std::vector<Edit<Grid::dim>> of_all;
        for (int rank = 0; rank < group.size; ++rank) {
          const auto edits = edits_of(rank);
          of_all.insert(of_all.end(), edits.begin(), edits.end());
        }
        sum_into(single, of_all);
        auto own = edits_of(group.rank);
        for (auto& edit : own) {
          const int periods = how.periodic[0] ? int(edit.number % 5) - 2 : 0;
          edit.cell[0] += periods * (domain.upper[0] - domain.lower[0]);
        }
        sum_into(grid, own);
        CHECK(agrees(grid, single));
        CHECK(grid.total_cell_count(Exec()) == single.cell_count(Exec()));
        if (round >= 2) { // later flushes meet a halo
          grid.exchange_halos(Exec());
        }
      }
    }
  });
}

/// Reads across faces and corners, and tells an absent cell from a background.
template <class Grid> struct Mix {
  using Real = typename Grid::template Value<0>;

  KOKKOS_FUNCTION void operator()(const typename Grid::Neighbourhood& cell, Real& value) const {
    Coord<Grid::dim> step{};
    for (int axis = 0; axis < Grid::dim; ++axis) {
      step[axis] = axis == 0 ? 2 : -1;
      value += cell.get(step) - (cell.contains(Coord<Grid::dim>{} - step) ? Real(1) : Real(0));
    }
  }
};

struct IsLarge {
  template <class Cell> KOKKOS_FUNCTION bool operator()(const Cell& cell) const {
    return cell.template get<0>() > 9000;
  }
};

TEMPLATE_TEST_CASE("Stencils, dilation and erasure go as on a single grid", "[grid]", InSpace,
                   InPlane) {
  using Grid = typename TestType::Grid;
  constexpr int dim = Grid::dim;
  for_each_group([](const Group& group) {
    const auto domain = domain_of<Grid>();
    const CellBox<dim> core{domain.lower + all<dim>(3), domain.upper - all<dim>(3)};
    const auto own = Grid::even_box(domain, group.rank, group.size);
    Grid grid(Exec(), group.comm, {own, Reach::box(2)});
    typename TestType::Single single{Exec()};
    fill_box(single, core);
    fill_box(grid, group.rank == 0 ? core : CellBox<dim>{});
    for (const Reach reach : {Reach::star(2), Reach::box(1)}) {
      for (int step = 0; step < 3; ++step) {
        grid.template exchange_halos<0>(Exec());
        grid.apply_stencil(Exec(), Mix<Grid>());
        single.apply_stencil(Exec(), Mix<Grid>());
      }
      CHECK(agrees(grid, single));
      grid.prune(Exec(), IsLarge());
      single.prune(Exec(), IsLarge());
      grid.dilate(Exec(), reach);
      single.dilate(Exec(), reach);
      CHECK(agrees(grid, single));
    }
    if constexpr (dim == 2) {
      grid.exchange_halos(Exec());
      grid.template tag_boundary<1>(Exec(), Reach::box(2));
      single.template tag_boundary<1>(Exec(), Reach::box(2));
      CHECK(agrees(grid, single));
    }

    Grid moved(Exec(), group.comm, {random_boxes<Grid>(group.size, 1)[group.rank]});
    moved.unpack(Exec(), grid.pack(Exec(), own), {}, blockwise::Sum());
    CHECK(agrees(moved, single));

    grid.dilate(Exec(), Reach::box(2)); // past the domain, where nobody keeps cells
    single.dilate(Exec(), Reach::box(2));
    CHECK(agrees(grid, single));
    CHECK(grid.total_cell_count(Exec()) == int64_t(bytes_in(single, domain).size()));
  });
}

} // namespace
} // namespace test
