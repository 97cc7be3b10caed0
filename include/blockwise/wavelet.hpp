/// The block CDF 9/7 wavelet, in place, on float and double. No call here allocates or fences.
#pragma once

#include <blockwise/block_shape.hpp>
#include <blockwise/detail/view_checks.hpp>
#include <blockwise/detail/wavelet/transform.hpp>
#include <blockwise/error.hpp>

namespace blockwise {

/// Transforms each block of a View of rank 1 to 3. Blocks cut by the View's edge are shorter.
template <class Exec, class View>
void forward_wavelet(const Exec& exec, const View& field, const BlockShape& shape) {
  detail::Wavelet<Exec, typename View::value_type>::of_field(
      exec, detail::Direction::forward, detail::writable_field_ref<Exec>(field), shape);
}

template <class Exec, class View>
void inverse_wavelet(const Exec& exec, const View& field, const BlockShape& shape) {
  detail::Wavelet<Exec, typename View::value_type>::of_field(
      exec, detail::Direction::inverse, detail::writable_field_ref<Exec>(field), shape);
}

/// Transforms whole blocks that lie one after another in a View of rank 1. Within a block, the
/// last edge of `shape` runs fastest.
template <class Exec, class View>
void forward_wavelet_batch(const Exec& exec, const View& blocks, const BlockShape& shape) {
  static_assert(int(View::rank) == 1, "A batch of blocks is a View of rank 1.");
  detail::Wavelet<Exec, typename View::value_type>::of_batch(
      exec, detail::Direction::forward, detail::writable_field_ref<Exec>(blocks), shape);
}

template <class Exec, class View>
void inverse_wavelet_batch(const Exec& exec, const View& blocks, const BlockShape& shape) {
  static_assert(int(View::rank) == 1, "A batch of blocks is a View of rank 1.");
  detail::Wavelet<Exec, typename View::value_type>::of_batch(
      exec, detail::Direction::inverse, detail::writable_field_ref<Exec>(blocks), shape);
}

/// Transforms an array in one thread, inside a kernel or on the host. Up to 32 values stay in
/// registers.
template <class T, int Length>
KOKKOS_FORCEINLINE_FUNCTION void forward_wavelet_line(T (&line)[Length]) {
  detail::line_wavelet<detail::Direction::forward>(line);
}

template <class T, int Length>
KOKKOS_FORCEINLINE_FUNCTION void inverse_wavelet_line(T (&line)[Length]) {
  detail::line_wavelet<detail::Direction::inverse>(line);
}

/// The same on a View of rank 1 with any stride. More than 256 values abort the kernel.
template <class View> KOKKOS_INLINE_FUNCTION void forward_wavelet_line(const View& line) {
  if (!detail::line_wavelet<detail::Direction::forward>(line)) {
    Kokkos::abort("blockwise::forward_wavelet_line: a line has at most 256 values");
  }
}

template <class View> KOKKOS_INLINE_FUNCTION void inverse_wavelet_line(const View& line) {
  if (!detail::line_wavelet<detail::Direction::inverse>(line)) {
    Kokkos::abort("blockwise::inverse_wavelet_line: a line has at most 256 values");
  }
}

} // namespace blockwise
