// Reads a map or grid into standard containers, against which the tests compare.
#pragma once

#include "support/arrays.hpp"

#include <blockwise/sparse_grid.hpp>

#include <map>

namespace blockwise {

template <int Dim> bool operator<(const Coord<Dim>& a, const Coord<Dim>& b) {
  return std::lexicographical_compare(a.at, a.at + Dim, b.at, b.at + Dim);
}

} // namespace blockwise

namespace test {

using blockwise::Coord;
using blockwise::on;
using std::int64_t;
using std::uint64_t;
using Member = Kokkos::TeamPolicy<Exec>::member_type;
template <class T> using List = Kokkos::View<T*, Exec::memory_space>;

template <class Kernel> void launch(int64_t count, const Kernel& kernel) {
  Kokkos::parallel_for("test", Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>(0, count),
                       kernel);
}

template <class T> List<T> placed(const std::vector<T>& values) { return to_space<Exec>(values); }

template <class Map> auto cells_of(const Map& map) { return to_vector(map.cells(Exec())); }

/// Unlike `to_vector`, this takes a View of arrays on any Kokkos. It is static, or nvcc would mix
/// up the lambdas of different files.
template <class T> static std::vector<T> fetched(const List<T>& list) {
  const List<char> bytes("bytes", list.extent(0) * sizeof(T));
  launch(
      list.extent(0), KOKKOS_LAMBDA(int64_t i) {
        reinterpret_cast<T*>(bytes.data())[i] = blockwise::detail::sparse::value_as<T>(list(i));
      });
  const std::vector<char> copy = to_vector(bytes);
  const auto* first = reinterpret_cast<const T*>(copy.data());
  return {first, first + list.extent(0)};
}

/// In the map's order.
template <int P = 0, class Map> auto values_of(const Map& map) {
  const List<typename Map::template Value<P>> values("values", map.cell_count(Exec()));
  map.template gather<P>(Exec(), values);
  return fetched<typename Map::template Value<P>>(values);
}

template <int P = 0, class Map>
auto read(const Map& map, const std::vector<typename Map::Index>& cells) {
  const List<typename Map::template Value<P>> values("values", cells.size());
  map.template get<P>(Exec(), placed(cells), values);
  return fetched<typename Map::template Value<P>>(values);
}

/// Also checks that the table finds each cell where the loop over them does.
template <int P = 0, class Map> auto contents_of(const Map& map) {
  const auto cells = cells_of(map);
  const auto values = values_of<P>(map);
  REQUIRE(same_bits(read<P>(map, cells), values));
  std::map<typename Map::Index, typename Map::template Value<P>> contents;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    contents.emplace(cells[i], values[i]);
  }
  REQUIRE(contents.size() == cells.size());
  return contents;
}

template <int P = 0, class Map, class Contents> void fill(Map& map, const Contents& contents) {
  std::vector<typename Map::Index> cells;
  std::vector<typename Map::template Value<P>> values;
  for (const auto& [cell, value] : contents) {
    cells.push_back(cell);
    values.push_back(value);
  }
  map.template insert<P>(Exec(), placed(cells), placed(values));
}

/// Calls `visit(cell)` for each cell of a box.
template <int Dim, class Visit> void for_each_in(const blockwise::CellBox<Dim>& box, Visit visit) {
  for (Coord<Dim> cell = box.lower; cell[Dim - 1] < box.upper[Dim - 1];) {
    visit(cell);
    int axis = 0;
    while (++cell[axis] == box.upper[axis] && axis + 1 < Dim) {
      cell[axis] = box.lower[axis];
      ++axis;
    }
  }
}

template <int Dim> Coord<Dim> all(int value) {
  Coord<Dim> cell{};
  std::fill_n(cell.at, Dim, value);
  return cell;
}

template <int Dim> std::vector<Coord<Dim>> steps_within(blockwise::Reach reach) {
  std::vector<Coord<Dim>> steps;
  for_each_in<Dim>({all<Dim>(-reach.radius), all<Dim>(reach.radius + 1)}, [&](Coord<Dim> step) {
    if (reach.has_corners || std::count(step.at, step.at + Dim, 0) >= Dim - 1) {
      steps.push_back(step);
    }
  });
  return steps;
}

template <int Dim> constexpr int blob_radius = Dim == 3 ? 15 : Dim == 2 ? 50 : 1500;

/// A solid ball about the origin, with holes in its rim and specks around it. Values are small
/// whole numbers, so that sums of them are exact.
template <int Dim> std::map<Coord<Dim>, float> blob(unsigned seed = 1) {
  constexpr int radius = blob_radius<Dim>;
  std::mt19937 random(seed);
  std::map<Coord<Dim>, float> cells;
  for_each_in<Dim>({all<Dim>(-radius - 5), all<Dim>(radius + 5)}, [&](Coord<Dim> cell) {
    int square = 0;
    for (const int along : cell.at) {
      square += along * along;
    }
    const unsigned percent = 10 * square < 9 * radius * radius ? 100
                             : square < radius * radius        ? 60
                                                               : 1;
    if (random() % 100 < percent) {
      cells[cell] = float(1 + random() % 100);
    }
  });
  return cells;
}

} // namespace test
