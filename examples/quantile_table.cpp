// Tabulates u and -sqrt(2) erfcinv(u) from 0 to 2 on the default device, and saves them as .npy.
#include <blockwise/inverse_erf.hpp>
#include <blockwise/io.hpp>

#include <iostream>

namespace {

constexpr int points = 1000;

void save_table(const std::string& path) {
  const Kokkos::View<double* [2], Kokkos::LayoutRight> table("table", points);
  Kokkos::parallel_for(
      "tabulate", points, KOKKOS_LAMBDA(int i) {
        const double u = 2.0 * i / (points - 1);
        table(i, 0) = u;
        table(i, 1) = -sqrt(2.0) * blockwise::erfcinv(u);
      });
  blockwise::write_npy(Kokkos::DefaultExecutionSpace(), path, table);
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << "usage: quantile_table FILE.npy\n";
    return 2;
  }
  try {
    save_table(argv[1]);
  } catch (const blockwise::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  std::cout << "wrote " << points << "x2 values to " << argv[1] << '\n';
}
