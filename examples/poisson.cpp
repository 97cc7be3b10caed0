// Solves Poisson's equation in the unit ball by conjugate gradients, on finer and finer grids. The
// error against the known solution falls with the square of the spacing.
#include <blockwise/sparse_matrix.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <cmath>
#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Grid = blockwise::SparseGrid<Exec, 3, double>;
using Coord = blockwise::Coord<3>;
using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
using Vector = Kokkos::View<double*>;

/// Its Laplacian is -12 times itself.
KOKKOS_INLINE_FUNCTION double solution(const Coord& cell, double spacing) {
  return exp(cell[0] * spacing) * sin(2 * cell[1] * spacing) * cos(3 * cell[2] * spacing);
}

Grid ball(const Exec& exec, int radius) {
  Grid grid(exec);
  const int side = 2 * radius;
  grid.edit(exec, [&](const Grid::Editor& editor) {
    Kokkos::parallel_for(
        "ball", Kokkos::RangePolicy<Exec>(exec, 0, side * side * side), KOKKOS_LAMBDA(int i) {
          const Coord cell{i % side - radius, i / side % side - radius, i / side / side - radius};
          if (cell[0] * cell[0] + cell[1] * cell[1] + cell[2] * cell[2] < radius * radius) {
            editor.insert(cell, 0);
          }
        });
  });
  return grid;
}

/// Returns the number of iterations. Kokkos Kernels runs on the default instance.
int conjugate_gradients(const Matrix& matrix, const Vector& x, const Vector& residual) {
  const Vector direction("direction", x.size());
  const Vector product("product", x.size());
  Kokkos::deep_copy(direction, residual);
  double square = KokkosBlas::dot(residual, residual);
  int iterations = 0;
  for (const double goal = 1e-20 * square; square > goal && iterations < 10000; ++iterations) {
    KokkosSparse::spmv("N", 1.0, matrix, direction, 0.0, product);
    const double length = square / KokkosBlas::dot(direction, product);
    KokkosBlas::axpy(length, direction, x);
    KokkosBlas::axpy(-length, product, residual);
    const double previous = std::exchange(square, KokkosBlas::dot(residual, residual));
    KokkosBlas::axpby(1.0, residual, square / previous, direction);
  }
  return iterations;
}

/// Returns the largest error.
double solve(const Exec& exec, int radius) {
  const double spacing = 1.0 / radius;
  Grid grid = ball(exec, radius);
  const auto matrix = blockwise::assemble<Matrix>(
      exec, grid, blockwise::Reach::star(),
      KOKKOS_LAMBDA(const Grid::Neighbourhood& /*cell*/, const Coord& step) {
        return step == Coord{} ? 6.0 : -1.0;
      });

  // The right-hand side: the source, and the known values just outside the ball.
  grid.apply_stencil(
      exec, KOKKOS_LAMBDA(const Grid::Neighbourhood& cell, double& value) {
        value = 12 * spacing * spacing * solution(cell.index(), spacing);
        for (int side = 0; side < 6; ++side) {
          Coord step{};
          step[side / 2] = side % 2 == 0 ? -1 : 1;
          value += cell.contains(step) ? 0 : solution(cell.index() + step, spacing);
        }
      });
  const Vector x("x", matrix.numRows());
  const Vector right_side("right side", x.size());
  grid.gather(exec, right_side);
  const int iterations = conjugate_gradients(matrix, x, right_side);
  grid.scatter(exec, x);

  double error = 0;
  grid.reduce_cells(
      exec,
      KOKKOS_LAMBDA(const Grid::Cell& cell, double& largest) {
        largest = fmax(largest, fabs(cell.get() - solution(cell.index(), spacing)));
      },
      Kokkos::Max<double>(error));
  std::printf("%7zu cells, %3d iterations, largest error %.3g\n", x.size(), iterations, error);
  return error;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  bool is_second_order = true;
  double error = solve(exec, 8);
  for (const int radius : {16, 32}) {
    const double coarser = std::exchange(error, solve(exec, radius));
    const double order = std::log2(coarser / error);
    std::printf("order %.2f\n", order);
    is_second_order &= std::abs(order - 2) < 0.15;
  }
  return is_second_order ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
