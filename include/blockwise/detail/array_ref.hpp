#pragma once

#include <array>
#include <cstdint>

namespace blockwise::detail {

inline constexpr int highest_view_rank = 8;
using PerAxis = std::array<std::int64_t, highest_view_rank>;

struct ArrayShape {
  int rank = 0;
  PerAxis extents{};
  PerAxis strides{};
};

/// A View of any rank with its type erased, for compiled kernels that treat every cell alike.
template <class T> struct ArrayRef {
  T* data = nullptr;
  ArrayShape shape;
};

} // namespace blockwise::detail
