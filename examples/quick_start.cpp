// Compresses the interior of a field with halos, and restores it.
#include <blockwise/compress.hpp>

#include <iostream>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<float***>;
using Cells = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>>;

int run() {
  const Exec exec;
  const int n = 96;
  const Field padded("padded", n + 4, n + 4, n + 4);
  Kokkos::parallel_for(
      "fill", Cells(exec, {0, 0, 0}, {n + 4, n + 4, n + 4}), KOKKOS_LAMBDA(int i, int j, int k) {
        padded(i, j, k) = sinf(0.1F * float(i + 2 * j)) * cosf(0.05F * float(k));
      });
  const std::pair inside(2, n + 2);
  const auto field = Kokkos::subview(padded, inside, inside, inside);
  const Field restored("restored", n, n, n);

  const auto stream = blockwise::compress(exec, field, blockwise::AbsoluteError{1e-4});
  blockwise::decompress(exec, stream, restored);

  int misses = 0;
  Kokkos::parallel_reduce(
      "check", Cells(exec, {0, 0, 0}, {n, n, n}),
      KOKKOS_LAMBDA(int i, int j, int k, int& count) {
        count += int(!(fabs(double(field(i, j, k)) - restored(i, j, k)) <= 1e-4));
      },
      misses);
  std::cout << field.size() * sizeof(float) << " bytes became " << stream.size() << "; " << misses
            << " values miss the bound\n";
  return misses == 0 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run();
}
