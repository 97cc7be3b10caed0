#pragma once

#include <blockwise/dtype.hpp>

#include <array>
#include <cstdint>

namespace blockwise::detail {

inline constexpr int highest_view_rank = 8;
using PerAxis = std::array<std::int64_t, highest_view_rank>;

struct ArrayShape {
  int rank = 0;
  PerAxis extents{};
  PerAxis strides{};

  /// The cells from the first to the last, gaps included.
  [[nodiscard]] std::int64_t span() const {
    std::int64_t cells = 1;
    for (int axis = 0; axis < rank; ++axis) {
      if (extents[axis] == 0) {
        return 0;
      }
      cells += (extents[axis] - 1) * strides[axis];
    }
    return cells;
  }
};

/// A View of any rank with its type erased, for compiled kernels that treat every cell alike.
template <class T> struct ArrayRef {
  T* data = nullptr;
  ArrayShape shape;
};

/// The same with the type of its values known at run time. `Void` is void or const void.
template <class Void> struct TypedArray {
  Void* data = nullptr;
  DType type = DType::float32;
  ArrayShape shape;
};

} // namespace blockwise::detail
