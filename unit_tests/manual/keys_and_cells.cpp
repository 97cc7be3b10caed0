#include <blockwise/sort.hpp>
#include <blockwise/sparse_grid.hpp>

#if defined(HAVE_KOKKOS_KERNELS)
#include <KokkosSparse_CrsMatrix.hpp>
#include <blockwise/sparse_matrix.hpp>
#endif

namespace manual {

using Exec = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<Exec>::member_type;
using Floats = Kokkos::View<float*>;
using Ints = Kokkos::View<int*>;

struct Rows {
  Kokkos::View<float**> matrix;
  KOKKOS_FUNCTION auto operator()(int row) const {
    return Kokkos::subview(matrix, row, Kokkos::ALL);
  }
};

KOKKOS_FUNCTION void sort_in_kernel(const Member& member, const Floats& keys, std::greater<> less) {
#include "sort.1.code"
}

void sort_from_host(const Exec& exec, const Floats& keys, const Ints& values, const Ints& offsets) {
#include "sort.2.code"
}

void sort_with_scratch(Kokkos::TeamPolicy<Exec>& policy, const Rows& keys_of, int longest) {
#include "sort.3.code"
}

void sort_with_workspace(const Exec& exec, const Floats& keys, const Ints& offsets) {
#include "sort.4.code"
}

void block_map(const Exec& exec, int particles, const Ints& cell, const Floats& charge, int probes,
               const Ints& probe, const Floats& seen) {
#include "sparse.1.code"
}

void sparse_grid(const Exec& exec, const Kokkos::View<float***>& field) {
#include "sparse_grid.1.code"
}

#if defined(HAVE_KOKKOS_KERNELS)
using Grid = blockwise::SparseGrid<Exec, 3, float>;

void matrix(const Exec& exec, const Grid& grid) {
#include "sparse_grid.2.code"
}
#endif

} // namespace manual
