/// Reads and writes Views of any rank, layout and memory space. Every call fences. A file is
/// written whole or not at all, and one that was there stays until the new one is complete.
#pragma once

#include <blockwise/array_file.hpp>
#include <blockwise/block_shape.hpp>
#include <blockwise/detail/io/of_views.hpp>
#include <blockwise/error.hpp>

namespace blockwise {

/// Reads the whole array into a View of its extents. The View's type must hold every value of the
/// file's type.
template <class Exec, class View>
void read_array(const Exec& exec, const ArrayFile& file, const View& view) {
  detail::read_view(exec, file, std::nullopt, detail::located<Exec, void>(view));
}

/// Reads the box that starts at `origin` and has the extents of `region`.
template <class Exec, class View>
void read_array(const Exec& exec, const ArrayFile& file, const View& region,
                const std::vector<std::int64_t>& origin) {
  detail::read_view(exec, file, origin, detail::located<Exec, void>(region));
}

/// Reads the whole array into a new View, as in `load_array<Kokkos::View<float**>>(exec, file)`.
template <class View, class Exec>
[[nodiscard]] View load_array(const Exec& exec, const ArrayFile& file) {
  const auto view = detail::view_for<typename View::non_const_type>(exec, file);
  read_array(exec, file, view);
  return view;
}

/// In Fortran order if the View's first index is its fastest.
template <class Exec, class View>
void write_npy(const Exec& exec, const std::string& path, const View& view) {
  detail::write_view(exec, path, {detail::FileKind::npy}, detail::located<Exec, const void>(view));
}

template <class Exec, class View>
void write_raw(const Exec& exec, const std::string& path, const View& view, Order order) {
  detail::write_view(exec, path, {detail::FileKind::raw, order},
                     detail::located<Exec, const void>(view));
}

/// A View of float, indexed (z, y, x), that is made of whole blocks. `block` follows its indices.
template <class Exec, class View>
void write_volume(const Exec& exec, const std::string& path, const View& view,
                  const BlockShape& block) {
  static_assert(std::is_same_v<typename View::non_const_value_type, float> && int(View::rank) == 3,
                "A volume file holds float, with rank 3.");
  detail::write_view(exec, path, {detail::FileKind::volume, Order::c, block},
                     detail::located<Exec, const void>(view));
}

} // namespace blockwise
