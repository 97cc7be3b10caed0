// Uneven ways to share a box among ranks, which every rank can work out for all.
#pragma once

#include "mpi/group.hpp"
#include "sparse/model.hpp"

#include <blockwise/mpi/distributed_grid.hpp>

namespace test {

using blockwise::CellBox;
using blockwise::Reach;

// Between them they have values of 1, 4, 8 and 12 bytes, and neither has the default edge.
template <template <class, int, int, class...> class Grid>
using Solid = Grid<Exec::memory_space, 3, 4, float, Kokkos::Array<int, 3>>;
template <template <class, int, int, class...> class Grid>
using Flat = Grid<Exec::memory_space, 2, 32, double, std::int8_t>;

template <int Dim> bool holds(const CellBox<Dim>& box, const Coord<Dim>& cell) {
  for (int axis = 0; axis < Dim; ++axis) {
    if (cell[axis] < box.lower[axis] || cell[axis] >= box.upper[axis]) {
      return false;
    }
  }
  return true;
}

/// Five blocks along each axis in three dimensions, and three in two.
template <class Grid> CellBox<Grid::dim> domain_of() {
  return {all<Grid::dim>(-(Grid::dim - 1) * Grid::edge), all<Grid::dim>(Grid::dim * Grid::edge)};
}

/// Cuts a box in two again and again. Some cuts leave an empty box.
template <class Grid> std::vector<CellBox<Grid::dim>> random_boxes(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<CellBox<Grid::dim>> boxes{domain_of<Grid>()};
  while (int(boxes.size()) < count) {
    auto& box = boxes[random() % boxes.size()];
    const auto axis = int(random() % Grid::dim);
    const int blocks = (box.upper[axis] - box.lower[axis]) / Grid::edge;
    auto rest = box;
    rest.lower[axis] = box.upper[axis] =
        box.lower[axis] + int(random() % (blocks + 1)) * Grid::edge;
    boxes.push_back(rest);
  }
  return boxes;
}

/// Calls `body(group)` on the members of a group of each size.
template <class Body> void for_each_group(const Body& body) {
  for (int size = 1; size <= Group().size; ++size) {
    if (const Group group(size); group.is_member()) {
      CAPTURE(size, group.rank);
      body(group);
    }
  }
}

template <class T> KOKKOS_FUNCTION T value_for(unsigned number) {
  if constexpr (std::is_floating_point_v<T>) {
    return T(number % 100003) / 7; // so that sums depend on their order
  } else if constexpr (std::is_integral_v<T>) {
    return T(number % 101);
  } else {
    return {{int(number % 1009), int(number % 13), -int(number % 7)}};
  }
}

template <class T> std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// The bytes of both properties of the active cells in a box.
template <class Grid> auto bytes_in(const Grid& grid, const CellBox<Grid::dim>& box) {
  const auto cells = cells_of(grid);
  const auto first = values_of<0>(grid);
  const auto second = values_of<1>(grid);
  std::map<Coord<Grid::dim>, std::string> contents;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (holds(box, cells[i])) {
      contents[cells[i]] = bytes_of(first[i]) + bytes_of(second[i]);
    }
  }
  return contents;
}

/// Whether this rank has exactly the cells that a single grid has in its box.
template <class Grid, class Single> bool agrees(const Grid& grid, const Single& single) {
  const auto own = bytes_in(grid, grid.box());
  return own == bytes_in(single, grid.box()) && int64_t(own.size()) == grid.cell_count(Exec());
}

} // namespace test
