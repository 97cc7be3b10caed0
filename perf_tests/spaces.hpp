#pragma once

#include "report.hpp"

#include <blockwise/detail/backend/host_space.hpp>

#include <cstring>

namespace bench {

using Host = blockwise::detail::FastestHost;

template <class Exec, class T> using Flat = Kokkos::View<T*, typename Exec::memory_space>;
template <class Exec> using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// Whether two contiguous Views, in any memory, hold the same bytes.
template <class A, class B> bool same_bytes(const A& a, const B& b) {
  const auto first = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a);
  const auto second = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), b);
  return a.size() == b.size() &&
         std::memcmp(first.data(), second.data(), a.size() * sizeof(*a.data())) == 0;
}

template <class T> std::string type_name() { return sizeof(T) == 4 ? "float" : "double"; }

void add_wavelet_cases();
void add_compress_cases();
void add_ratio_cases();
void add_breadth_cases();
void add_size_cases();
void add_language_cases();
void add_kernel_sort_cases();
void add_segment_sort_cases();
void add_erf_cases();
void add_random_cases();
void add_compare_cases();
void add_io_cases();
void add_snapshot_cases();
void add_sparse_insert_cases();
void add_sparse_grid_cases();

} // namespace bench
