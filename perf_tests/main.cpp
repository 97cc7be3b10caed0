#include "spaces.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return bench::run(argc, argv, [] {
    bench::add_wavelet_cases();
    bench::add_compress_cases();
    bench::add_ratio_cases();
    bench::add_breadth_cases();
    bench::add_size_cases();
    bench::add_language_cases();
    bench::add_kernel_sort_cases();
    bench::add_segment_sort_cases();
    bench::add_erf_cases();
    bench::add_random_cases();
    bench::add_sparse_insert_cases();
    bench::add_sparse_grid_cases();
    bench::add_compare_cases();
    bench::add_io_cases();
    bench::add_snapshot_cases();
  });
}
