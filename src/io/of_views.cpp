#include <blockwise/detail/io/of_views.hpp>

#include "io/device_io.hpp"
#include "rows/rows.hpp"

#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/error.hpp>

namespace blockwise::detail {
namespace {

PerAxis checked_origin(const ArrayFile& file, const std::optional<std::vector<int64_t>>& origin,
                       const ArrayShape& box) {
  const std::vector<int64_t>& extents = file.info().extents;
  PerAxis first{};
  if (!origin) {
    if (!std::equal(extents.begin(), extents.end(), box.extents.begin())) {
      fail("read_array", file.path(), " is ", extents_text(extents), ", but the View is ",
           extents_text(box));
    }
    return first;
  }
  if (origin->size() != extents.size()) {
    fail("read_array", "the origin has ", origin->size(), " indices, but ", file.path(), " is ",
         extents_text(extents));
  }
  for (int axis = 0; axis < box.rank; ++axis) {
    first[axis] = (*origin)[axis];
    if (first[axis] < 0 || first[axis] > extents[axis] - box.extents[axis]) {
      fail("read_array", "a region of ", extents_text(box), " that starts at ", first[axis],
           " on axis ", axis, " lies outside the ", extents_text(extents), " of ", file.path());
    }
  }
  return first;
}

/// Fortran's if the first axis of any length is faster than the last.
Order order_of(const ArrayShape& shape) {
  std::vector<int64_t> strides;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.extents[axis] > 1) {
      strides.push_back(shape.strides[axis]);
    }
  }
  return !strides.empty() && strides.front() < strides.back() ? Order::fortran : Order::c;
}

/// Calls `on_host()` or `on_device(instance)`, whichever reaches the memory, after earlier work.
template <class Exec, class OnHost, class OnDevice>
void where_reachable(const Exec& exec, bool is_on_host, const OnHost& on_host,
                     [[maybe_unused]] const OnDevice& on_device) {
  exec.fence();
  if (is_on_host) {
    on_host();
  } else if constexpr (!runs_on_host<Exec>) {
    on_device(exec);
  } else if constexpr (!runs_on_host<EnabledSpaces::Fastest>) {
    Kokkos::fence(); // nothing says which instance uses the View
    on_device(EnabledSpaces::Fastest());
  }
}

} // namespace

template <class Exec>
void read_view(const Exec& exec, const ArrayFile& file,
               const std::optional<std::vector<int64_t>>& origin, const LocatedArray<void>& view) {
  const TypedArray<void>& box = view.array;
  check_type_and_rank(file, box.type, box.shape.rank);
  const PerAxis first = checked_origin(file, origin, box.shape);
  const ProfilingRegion region("blockwise::io::read");
  where_reachable(
      exec, view.on_host, [&] { read_box(file.contents(), first, box); },
      [&](const auto& instance) { device::read_box(instance, file.contents(), first, box); });
}

template <class Exec>
void write_view(const Exec& exec, const std::string& path, const FileFormat& format,
                const LocatedArray<const void>& view) {
  const ProfilingRegion region("blockwise::io::write");
  const TypedArray<const void>& array = view.array;
  const auto* extents = array.shape.extents.data();
  OutputFile file(path);
  const StoredArray stored = start_array(
      file, format, {array.type, {extents, extents + array.shape.rank}, order_of(array.shape)});
  where_reachable(
      exec, view.on_host, [&] { write_box(file, stored, {}, array); },
      [&](const auto& instance) { device::write_array(instance, file, stored, array); });
  file.commit();
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template void read_view(const Space&, const ArrayFile&,                                          \
                          const std::optional<std::vector<int64_t>>&, const LocatedArray<void>&);  \
  template void write_view(const Space&, const std::string&, const FileFormat&,                    \
                           const LocatedArray<const void>&);
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
