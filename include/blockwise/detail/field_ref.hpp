#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>

namespace blockwise::detail {

/// A View of rank 1 to 3 with its type erased, for the compiled kernels. Unused axes have extent 1.
template <class T> struct FieldRef {
  T* data = nullptr;
  int rank = 0;
  std::array<std::int64_t, 3> extents{1, 1, 1};
  std::array<std::int64_t, 3> strides{0, 0, 0};

  [[nodiscard]] std::int64_t size() const { return extents[0] * extents[1] * extents[2]; }
  [[nodiscard]] FieldRef<const T> as_const() const { return {data, rank, extents, strides}; }

  /// The axes from fastest to slowest, with those of extent 1 last.
  [[nodiscard]] std::array<int, 3> memory_order() const {
    std::array<int, 3> axes{2, 1, 0};
    for (const int i : {0, 1, 0}) {
      const int a = axes[i];
      const int b = axes[i + 1];
      if (extents[b] != 1 && (extents[a] == 1 || std::abs(strides[b]) < std::abs(strides[a]))) {
        axes[i] = b;
        axes[i + 1] = a;
      }
    }
    return axes;
  }
};

} // namespace blockwise::detail
