// The kernels that fill rows with samples. Those for the CPU need no Kokkos.
#pragma once

#include "rows/rows.hpp"

#include <blockwise/detail/random/scalar_samples.hpp>

#include <variant>

namespace blockwise::detail {

/// The source of a cell is its sample's number, counted from the seed's offset. Rows are
/// consecutive in it.
template <class T> struct FillJob {
  T* data;
  Seed seed;
  std::variant<UniformLaw<T>, NormalLaw<T>> law;
};

namespace host {
template <class T> void fill_rows(const FillJob<T>& job, const Rows& rows);
}

namespace device {
template <class Exec, class T>
void fill_rows(const Exec& exec, const FillJob<T>& job, const Rows& rows);
}

} // namespace blockwise::detail
