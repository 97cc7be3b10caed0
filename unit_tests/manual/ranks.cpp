#include <blockwise/mpi/checkpoint.hpp>
#include <blockwise/mpi/compare.hpp>
#include <blockwise/mpi/distributed_grid.hpp>

namespace manual {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<float***>;

enum { U, V };

struct Stencil {
  template <class Cell>
  KOKKOS_FUNCTION void operator()(const Cell& /*cell*/, float& u, float& v) const {
    u = v;
  }
};

void checkpoint(const Exec& exec, MPI_Comm comm, const Field& interior, int x0, int y0, int z0) {
#include "checkpoint.1.code"
}

void compare_parts(const Exec& exec, MPI_Comm comm, const Field& expected, const Field& actual,
                   int i0, int j0, int k0) {
#include "compare.2.code"
}

void distributed_grid(const Exec& exec, MPI_Comm comm, const blockwise::CellBox<3>& whole, int rank,
                      int rank_count, int steps, const Stencil& stencil) {
#include "distributed_grid.1.code"
}

} // namespace manual
