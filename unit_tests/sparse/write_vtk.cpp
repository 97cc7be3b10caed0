// write_vtk FOLDER NAME: writes a small grid of each dimension, for test_vtk.py to read.
#include <blockwise/sparse_grid.hpp>

#include <cstdio>

template <int Dim> void write(const std::string& folder, const std::string& name) {
  using Exec = blockwise::detail::FastestHost;
  using Place = Kokkos::Array<std::int16_t, 3>;
  blockwise::SparseGrid<Exec, Dim, double, Place, bool> grid{Exec()};
  grid.write_vtk(Exec(), folder + "/empty.vtu");
  grid.edit(Exec(), [](const auto& editor) {
    // Every cell from -2 to 0 along each axis.
    for (int i = 0; i < (Dim == 3 ? 27 : Dim == 2 ? 9 : 3); ++i) {
      blockwise::Coord<Dim> cell{};
      Place place{};
      for (int axis = 0, rest = i; axis < Dim; ++axis, rest /= 3) {
        cell[axis] = rest % 3 - 2;
        place[axis] = std::int16_t(cell[axis]);
      }
      editor.insert(cell, cell[0] / 3.0, place, cell[0] == -1);
    }
  });
  grid.write_vtk(Exec(), folder + "/" + std::to_string(Dim) + ".vtu",
                 {{name, "place", "flag"}, {0.5, 2, 4}, {10, 20, 30}});
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos;
  const std::vector<std::string> arguments(argv, argv + argc);
  write<1>(arguments.at(1), arguments.at(2));
  write<2>(arguments.at(1), arguments.at(2));
  write<3>(arguments.at(1), arguments.at(2));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
