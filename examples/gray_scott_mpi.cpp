// The reaction of gray_scott.hpp on any number of ranks, with the same bits as in one process. Each
// rank writes its cells to OUTPUT_RANK.vtu.
//
//   mpiexec -n 4 gray_scott_mpi [OUTPUT [STEPS]]
#include "gray_scott.hpp"

#include <blockwise/mpi/distributed_grid.hpp>

using namespace gray_scott;
using Shared = blockwise::DistributedGrid<Exec, 3, float, float>;

template <class Term> std::uint64_t total_of(const Exec& exec, const Shared& grid, MPI_Comm comm) {
  std::uint64_t sum = sum_of<Term>(exec, grid);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, comm);
  return sum;
}

bool reaction_spreads(MPI_Comm comm, int steps, const char* output) {
  const Exec exec;
  int rank = 0;
  int rank_count = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &rank_count);

  Shared grid(exec, comm, {Shared::even_box(whole, rank, rank_count), blockwise::Reach::star(1)});
  grid.edit(exec, [&](const Shared::Editor& editor) { seed(exec, editor, grid.box()); });
  const std::uint64_t seeded = total_of<CountReacting>(exec, grid, comm);
  for (int done = 0; done < steps; ++done) {
    grid.exchange_halos<U, V>(exec);
    grid.apply_stencil<U, V>(exec, Step());
  }
  const std::int64_t cells = grid.total_cell_count(exec);
  const std::uint64_t reacting = total_of<CountReacting>(exec, grid, comm);
  const std::uint64_t checksum = total_of<Checksum>(exec, grid, comm);
  if (rank == 0) {
    print(cells, seeded, reacting, checksum);
  }
  if (output != nullptr) {
    grid.write_vtk(exec, output + ("_" + std::to_string(rank) + ".vtu"), {{"u", "v"}});
  }
  return reacting > seeded;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  bool spreads = false;
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    spreads = reaction_spreads(MPI_COMM_WORLD, argc > 2 ? std::stoi(argv[2]) : 2000,
                               argc > 1 ? argv[1] : nullptr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return spreads ? 0 : 1;
}
