// The kernels that apply an inverse error function to rows. Those for the CPU need no Kokkos.
#pragma once

#include "rows/rows.hpp"

#include <blockwise/detail/erf/scalar_inverse.hpp>

namespace blockwise::detail {

template <class T> struct ErfJob {
  InverseErf function;
  const T* arguments;
  T* results;
};

namespace host {
template <class T> void invert_rows(const ErfJob<T>& job, const Rows& rows);
}

namespace device {
template <class Exec, class T>
void invert_rows(const Exec& exec, const ErfJob<T>& job, const Rows& rows);
}

} // namespace blockwise::detail
