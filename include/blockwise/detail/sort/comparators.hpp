#pragma once

#include <blockwise/detail/sort/ordinal.hpp>

#include <functional>

namespace blockwise {

/// The default order: `a < b`, except that every NaN comes last.
struct Ascending {
  template <class Key> BLOCKWISE_INLINE bool operator()(const Key& a, const Key& b) const {
    if constexpr (detail::sorting::is_real<Key>) {
      return detail::sorting::tying_ordinal_of(a) < detail::sorting::tying_ordinal_of(b);
    } else if constexpr (std::is_constructible_v<float, const Key&> && !std::is_integral_v<Key>) {
      return a < b || (std::isnan(float(b)) && !std::isnan(float(a))); // long double, or a half
    } else {
      return a < b;
    }
  }
};

namespace detail::sorting {

/// A GPU cannot call the standard library's comparators, and nvcc only warns of that.
template <class T, bool Reversed> struct StandardOrder {
  template <class Key> BLOCKWISE_INLINE bool operator()(const Key& a, const Key& b) const {
    using As = std::conditional_t<std::is_void_v<T>, Key, T>;
    const As& first = a;
    const As& second = b;
    if constexpr (Reversed) {
      return first > second;
    } else {
      return first < second;
    }
  }
};

template <class Less> BLOCKWISE_INLINE std::decay_t<const Less> callable(const Less& less) {
  return less;
}
template <class T> BLOCKWISE_INLINE StandardOrder<T, false> callable(const std::less<T>& /*less*/) {
  return {};
}
template <class T>
BLOCKWISE_INLINE StandardOrder<T, true> callable(const std::greater<T>& /*less*/) {
  return {};
}

} // namespace detail::sorting
} // namespace blockwise
