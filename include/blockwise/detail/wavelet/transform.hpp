// The compiled entries behind wavelet.hpp.
#pragma once

#include <blockwise/block_shape.hpp>
#include <blockwise/detail/field_ref.hpp>
#include <blockwise/detail/wavelet/line.hpp>

namespace blockwise::detail {

template <class Exec, class T> struct Wavelet {
  static void of_field(const Exec& exec, Direction way, const FieldRef<T>& field,
                       const BlockShape& shape);
  static void of_batch(const Exec& exec, Direction way, const FieldRef<T>& batch,
                       const BlockShape& shape);
};

template <Direction Way, class T, int Length>
BLOCKWISE_INLINE void line_wavelet(T (&line)[Length]) {
  static_assert(std::is_floating_point_v<T>, "A line must hold float or double.");
  static_assert(Length <= longest_line, "A line has at most 256 values.");
  constexpr int capacity = Length <= 8 ? 8 : Length <= 16 ? 16 : Length <= 32 ? 32 : longest_line;
  scalar::transform_line<Way, capacity>(line, 1, line, 1, Length);
}

template <Direction Way, class View> BLOCKWISE_INLINE bool line_wavelet(const View& line) {
  static_assert(int(View::rank) == 1, "A line is a View of rank 1.");
  static_assert(std::is_floating_point_v<typename View::value_type> &&
                    !std::is_const_v<typename View::value_type>,
                "A line must hold float or double, and cannot be const.");
  if (line.extent(0) > longest_line) {
    return false;
  }
  const int n = int(line.extent(0));
  const auto step = int64_t(line.stride(0));
  scalar::transform_line<Way, longest_line>(line.data(), step, line.data(), step, n);
  return true;
}

} // namespace blockwise::detail
