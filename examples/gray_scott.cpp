// Gray-Scott reaction and diffusion in a thin spherical shell, which fills a tenth of its box.
//
//   gray_scott [OUTPUT.vtu [STEPS]]
#include <blockwise/sparse_grid.hpp>

#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Grid = blockwise::SparseGrid<Exec, 3, float, float>;
enum { U, V };

constexpr int radius = 40;
constexpr int thickness = 3;
constexpr float feed = 0.037F;
constexpr float kill = 0.06F;

Grid seeded_shell(const Exec& exec) {
  Grid grid(exec);
  grid.edit(exec, [&](const Grid::Editor& editor) {
    Kokkos::parallel_for(
        "seed",
        Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>>(exec, {0, 0, 0},
                                                     {2 * radius, 2 * radius, 2 * radius}),
        KOKKOS_LAMBDA(int k, int j, int i) {
          const int x = i - radius;
          const int y = j - radius;
          const int z = k - radius;
          const int square = x * x + y * y + z * z;
          if (square < radius * radius && square >= (radius - thickness) * (radius - thickness)) {
            const bool is_seed = x * x + y * y < 36;
            editor.insert({x, y, z}, is_seed ? 0.5F : 1.0F, is_seed ? 0.25F : 0.0F);
          }
        });
  });
  return grid;
}

/// Nothing flows to or from an absent cell.
template <int P> KOKKOS_INLINE_FUNCTION float laplacian(const Grid::Neighbourhood& cell) {
  const auto flow = [&](int x, int y, int z) {
    return cell.contains(x, y, z) ? cell.get<P>(x, y, z) - cell.get<P>() : 0;
  };
  return flow(-1, 0, 0) + flow(1, 0, 0) + flow(0, -1, 0) + flow(0, 1, 0) + flow(0, 0, -1) +
         flow(0, 0, 1);
}

void step(const Exec& exec, Grid& grid) {
  grid.apply_stencil<U, V>(
      exec, KOKKOS_LAMBDA(const Grid::Neighbourhood& cell, float& u, float& v) {
        const float reaction = u * v * v;
        u += 0.14F * laplacian<U>(cell) - reaction + feed * (1 - u);
        v += 0.07F * laplacian<V>(cell) + reaction - (feed + kill) * v;
      });
}

std::int64_t count_reacting(const Exec& exec, const Grid& grid) {
  std::int64_t count = 0;
  grid.reduce_cells(
      exec,
      KOKKOS_LAMBDA(const Grid::Cell& cell, std::int64_t& own) { own += cell.get<V>() > 0.1F; },
      count);
  return count;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 2000;

  Grid grid = seeded_shell(exec);
  const std::int64_t seeded = count_reacting(exec, grid);
  for (int done = 0; done < steps; ++done) {
    step(exec, grid);
  }
  const std::int64_t reacting = count_reacting(exec, grid);
  std::printf("%lld cells; the reaction has spread from %lld to %lld\n",
              static_cast<long long>(grid.cell_count(exec)), static_cast<long long>(seeded),
              static_cast<long long>(reacting));
  if (argc > 1) {
    grid.write_vtk(exec, argv[1], {{"u", "v"}});
  }
  return reacting > seeded ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
