/// How a flush merges a cell's value with one that was inserted: `value = operation(value, next)`.
/// Your own operation is any functor of that form that does not throw. Those here take arrays
/// component by component.
#pragma once

#include <blockwise/detail/sparse/scalar_merges.hpp>

namespace blockwise {

struct Replace {
  template <class T> BLOCKWISE_INLINE T operator()(const T& /*value*/, const T& next) const {
    return next;
  }
};

struct Keep {
  template <class T> BLOCKWISE_INLINE T operator()(const T& value, const T& /*next*/) const {
    return value;
  }
};

/// Integers wrap around.
struct Sum : detail::sparse::ByComponent<detail::sparse::ScalarSum> {};

/// A NaN wins over any number, and -0 is less than +0.
struct Min : detail::sparse::ByComponent<detail::sparse::ScalarExtreme<false>> {};
struct Max : detail::sparse::ByComponent<detail::sparse::ScalarExtreme<true>> {};

struct BitOr : detail::sparse::ByComponent<detail::sparse::ScalarOr> {};

/// Lets the inserts that compete for a cell arrive in any order, which saves sorting them. With
/// `AnyOrder{Sum()}`, floating-point sums round differently from run to run.
template <class Operation> struct AnyOrder {
  Operation operation;

  template <class T> static constexpr bool ignores_order = true;
  template <class T> BLOCKWISE_INLINE T operator()(const T& value, const T& next) const {
    return operation(value, next);
  }
};
template <class Operation> AnyOrder(Operation) -> AnyOrder<Operation>;

template <int Property, class Operation> struct PropertyMerge {
  Operation operation;
};

/// The operation of one property, as in `flush(exec, on<0>(Sum()), on<2>(Max()))`.
template <int Property, class Operation>
PropertyMerge<Property, Operation> on(const Operation& operation) {
  return {operation};
}

} // namespace blockwise
