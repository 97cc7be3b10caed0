/// Compares two arrays whose parts lie on the ranks of a communicator.
#pragma once

#include <blockwise/compare.hpp>

#include <mpi.h>

#include <functional>

namespace blockwise {
namespace detail {

using TakePart = std::function<void(const TypedArray<const void>& expected,
                                    const TypedArray<const void>& actual, const PerAxis& origin)>;

/// `is_layout_left` orders the axes whose strides do not.
template <class Exec>
Comparison compare_parts(const Exec& exec, MPI_Comm communicator, const Criterion& criterion,
                         Nans nans, bool is_layout_left,
                         const std::function<void(const TakePart&)>& give_part);

} // namespace detail

/// Collective. Each rank passes its part of both arrays, which may be empty, and the index at which
/// that starts. All get the report on the whole, or an error. Fences.
template <class Exec, class Expected, class Actual>
[[nodiscard]] Comparison compare(const Exec& exec, MPI_Comm communicator, const Expected& expected,
                                 const Actual& actual,
                                 const std::array<std::int64_t, int(Expected::rank)>& origin,
                                 const Criterion& criterion = Exact(), Nans nans = Nans::differ) {
  detail::PerAxis start{};
  std::copy(origin.begin(), origin.end(), start.begin());
  return detail::compare_parts(
      exec, communicator, criterion, nans,
      std::is_same_v<typename Expected::array_layout, Kokkos::LayoutLeft>,
      [&](const detail::TakePart& take) {
        const detail::Reachable<Exec, Expected> reachable_expected(exec, expected);
        const detail::Reachable<Exec, Actual> reachable_actual(exec, actual);
        take(reachable_expected.array(), reachable_actual.array(), start);
      });
}

} // namespace blockwise
