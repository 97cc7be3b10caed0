// What every public entry asks of its execution space and Views.
#pragma once

#include <blockwise/detail/array_ref.hpp>
#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/detail/field_ref.hpp>

namespace blockwise::detail {

template <class Exec, class View> constexpr void check_arguments() {
  static_assert(EnabledSpaces::contains<Exec>,
                "The first argument must be an execution space that Blockwise was built for.");
  static_assert(Kokkos::is_view<View>::value, "Blockwise takes its arrays as Kokkos Views.");
}

template <class Exec, class View>
inline constexpr bool reaches =
    Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible;

template <class Exec, class View> constexpr void check_reachable() {
  check_arguments<Exec, View>();
  static_assert(reaches<Exec, View>, "The execution space cannot reach the View's memory.");
}

template <class View> ArrayShape shape_of(const View& view) {
  ArrayShape shape{int(View::rank)};
  if constexpr (int(View::rank) > 0) {
    for (int axis = 0; axis < shape.rank; ++axis) {
      shape.extents[axis] = std::int64_t(view.extent(axis));
      shape.strides[axis] = std::int64_t(view.stride(axis));
    }
  }
  return shape;
}

template <class Void, class View> TypedArray<Void> typed_array(const View& view) {
  return {view.data(), dtype_of<typename View::value_type>, shape_of(view)};
}

template <class View> auto any_field_ref(const View& view) {
  using T = typename View::non_const_value_type;
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "A field must hold float or double.");
  static_assert(int(View::rank) >= 1 && int(View::rank) <= 3, "A field must have rank 1, 2 or 3.");
  FieldRef<typename View::value_type> field{view.data(), int(View::rank)};
  for (int axis = 0; axis < field.rank; ++axis) {
    field.extents[axis] = std::int64_t(view.extent(axis));
    field.strides[axis] = std::int64_t(view.stride(axis));
  }
  return field;
}

template <class Exec, class View> auto field_ref(const View& view) {
  check_reachable<Exec, View>();
  return any_field_ref(view);
}

template <class Exec, class View> auto writable_field_ref(const View& view) {
  static_assert(!std::is_const_v<typename View::value_type>,
                "This call writes to the field, so its View cannot be const.");
  return field_ref<Exec>(view);
}

/// `T` is the View's value type, const if the call only reads.
template <class Exec, class T, class View> ArrayRef<T> array_ref(const View& view) {
  check_reachable<Exec, View>();
  using Value = typename View::non_const_value_type;
  static_assert(std::is_same_v<Value, float> || std::is_same_v<Value, double>,
                "The View must hold float or double.");
  static_assert(std::is_same_v<Value, std::remove_const_t<T>>,
                "The Views must hold the same type.");
  static_assert(std::is_const_v<T> || !std::is_const_v<typename View::value_type>,
                "This call writes to the View, so it cannot be const.");
  return {view.data(), shape_of(view)};
}

} // namespace blockwise::detail
