#include "mpi/cases.hpp"

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int status = bench::run(
        argc, argv,
        [] {
          bench::add_checkpoint_cases();
          bench::add_halo_cases();
        },
        rank == 0);
    if (status != 0) {
      MPI_Abort(MPI_COMM_WORLD, status);
    }
  }
  MPI_Finalize();
}
