// The arithmetic of the built-in merge operations, with the same bits on every back end.
#pragma once

#include <blockwise/detail/backend/bits.hpp>
#include <blockwise/detail/backend/nan.hpp>

#include <Kokkos_Core.hpp>

namespace blockwise::detail::sparse {

template <class T> struct Components {
  using Scalar = T;
  static constexpr int count = 1;
};
template <class T, std::size_t Count> struct Components<Kokkos::Array<T, Count>> {
  using Scalar = T;
  static constexpr int count = int(Count);
};

/// Processors differ in the NaN that they make or pass on.
template <class T> BLOCKWISE_INLINE T plain_nan() {
  return bit_cast<T>(UnsignedOf<T>(sizeof(T) == 4 ? 0x7FC00000U : 0x7FF8000000000000U));
}

struct ScalarSum {
  template <class T> static constexpr bool ignores_order = std::is_integral_v<T>;

  template <class T> BLOCKWISE_INLINE static T of(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      return T(uint64_t(a) + uint64_t(b));
    } else {
      const T sum = a + b;
      return is_nan(sum) ? plain_nan<T>() : sum;
    }
  }
};

template <bool Greatest> struct ScalarExtreme {
  template <class T> static constexpr bool ignores_order = true;

  template <class T> BLOCKWISE_INLINE static T of(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (is_nan(a) || is_nan(b)) {
        return plain_nan<T>();
      }
      if (a == b) { // but perhaps for the sign of a zero
        const auto first = bit_cast<UnsignedOf<T>>(a);
        const auto second = bit_cast<UnsignedOf<T>>(b);
        return bit_cast<T>(Greatest ? first & second : first | second);
      }
    }
    return Greatest ? max(a, b) : min(a, b);
  }
};

struct ScalarOr {
  template <class T> static constexpr bool ignores_order = true;

  template <class T> BLOCKWISE_INLINE static T of(T a, T b) {
    static_assert(std::is_integral_v<T>,
                  "BitOr takes integers. Name its property, as in on<1>(BitOr()).");
    return T(a | b);
  }
};

template <class Merge> struct ByComponent {
  template <class T>
  static constexpr bool ignores_order =
      Merge::template ignores_order<typename Components<T>::Scalar>;

  template <class T> BLOCKWISE_INLINE T operator()(T value, const T& next) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return Merge::of(value, next);
    } else {
      for (int i = 0; i < Components<T>::count; ++i) {
        value[i] = Merge::of(value[i], next[i]);
      }
      return value;
    }
  }
};

} // namespace blockwise::detail::sparse
