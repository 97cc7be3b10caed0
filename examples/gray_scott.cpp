// The reaction of gray_scott.hpp in one process.
//
//   gray_scott [OUTPUT.vtu [STEPS]]
#include "gray_scott.hpp"

using namespace gray_scott;

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 2000;

  Grid grid(exec);
  grid.edit(exec, [&](const Grid::Editor& editor) { seed(exec, editor, whole); });
  const std::uint64_t seeded = sum_of<CountReacting>(exec, grid);
  for (int done = 0; done < steps; ++done) {
    grid.apply_stencil<U, V>(exec, Step());
  }
  const std::uint64_t reacting = sum_of<CountReacting>(exec, grid);
  print(grid.cell_count(exec), seeded, reacting, sum_of<Checksum>(exec, grid));
  if (argc > 1) {
    grid.write_vtk(exec, argv[1], {{"u", "v"}});
  }
  return reacting > seeded ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
