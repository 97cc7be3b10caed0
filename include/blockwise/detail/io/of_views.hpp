// The compiled entries behind io.hpp, and how Views get to them.
#pragma once

#include <blockwise/detail/io/format.hpp>
#include <blockwise/detail/view_checks.hpp>

namespace blockwise::detail {

template <class Void> struct LocatedArray {
  TypedArray<Void> array;
  bool on_host;
};

template <class Exec, class Void, class View> LocatedArray<Void> located(const View& view) {
  check_arguments<Exec, View>();
  static_assert(std::is_const_v<Void> || !std::is_const_v<typename View::value_type>,
                "This call writes to the View, so it cannot be const.");
  constexpr bool on_host = reaches<Kokkos::DefaultHostExecutionSpace, View>;
  static_assert(on_host || reaches<EnabledSpaces::Fastest, View>,
                "Blockwise was built for no execution space that reaches the View's memory.");
  return {typed_array<Void>(view), on_host};
}

template <class Exec>
void read_view(const Exec& exec, const ArrayFile& file,
               const std::optional<std::vector<std::int64_t>>& origin,
               const LocatedArray<void>& view);

template <class Exec>
void write_view(const Exec& exec, const std::string& path, const FileFormat& format,
                const LocatedArray<const void>& view);

/// Throws unless the file's values fit `type`, and its array has `rank`.
void check_type_and_rank(const ArrayFile& file, DType type, int rank);

template <class View, class Properties, std::size_t... Axes>
View view_of_extents(const Properties& properties, [[maybe_unused]] const ArrayInfo& info,
                     std::index_sequence<Axes...> /*dynamic_axes*/) {
  return View(properties, std::size_t(info.extents[Axes])...);
}

/// Extents that the type fixes stay as they are, and reading then checks them.
template <class View, class Exec>
View view_for([[maybe_unused]] const Exec& exec, const ArrayFile& file) {
  static_assert(!std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                "A new View needs LayoutLeft or LayoutRight.");
  check_type_and_rank(file, dtype_of<typename View::value_type>, int(View::rank));
  const std::make_index_sequence<int(View::rank_dynamic)> axes;
  if constexpr (std::is_same_v<typename View::memory_space, typename Exec::memory_space>) {
    return view_of_extents<View>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, file.path()),
                                 file.info(), axes);
  } else {
    return view_of_extents<View>(Kokkos::view_alloc(Kokkos::WithoutInitializing, file.path()),
                                 file.info(), axes);
  }
}

} // namespace blockwise::detail
