#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    // The ranks must take the cases in one order, and none may wait for one that has failed.
    Catch::Session session;
    session.configData().runOrder = Catch::TestRunOrder::Declared;
    session.configData().abortAfter = 1;
    if (session.run(argc, argv) != 0) {
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  MPI_Finalize();
}
