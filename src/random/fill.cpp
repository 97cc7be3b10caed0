#include <blockwise/detail/random/fill.hpp>

#include "backend/float_mode.hpp"
#include "random/kernels.hpp"
#include "rows/host_rows.hpp"

#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/error.hpp>

namespace blockwise::detail {
namespace {

/// How the cells of an array are numbered among those of the global one.
struct Numbering {
  PerAxis strides{};
  int64_t first = 0;
};

Numbering numbering_of(const char* function, const ArrayShape& shape,
                       const std::optional<GlobalBox>& box) {
  if (box) {
    check_box(function, shape, *box);
  }
  Numbering numbering;
  int64_t stride = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    const int64_t extent = box ? box->global_extents[axis] : shape.extents[axis];
    const int64_t origin = box ? box->origin[axis] : 0;
    numbering.strides[axis] = stride;
    numbering.first += origin * stride;
    stride *= extent;
  }
  return numbering;
}

template <class Exec, class T, class Law>
void fill(const char* function, const Exec& exec, const ArrayRef<T>& array, const Seed& seed,
          const Law& law, const std::optional<GlobalBox>& box) {
  const Numbering numbering = numbering_of(function, array.shape, box);
  const Rows in_memory_order(array.shape, numbering.strides);
  if (in_memory_order.size() == 0) {
    return;
  }
  const ProfilingRegion region("blockwise::random::fill");
  const Rows rows = in_memory_order.consecutive_in_source();
  const FillJob<T> job{array.data, seed.advanced(numbering.first), law};
  if constexpr (runs_on_host<Exec>) {
    share_rows("blockwise::random::rows", exec, rows,
               [&](const Rows& part) { host::fill_rows(job, part); });
  } else {
    device::fill_rows(exec, job, rows);
  }
}

} // namespace

template <class Exec, class T>
void RandomFill<Exec, T>::uniform(const Exec& exec, const ArrayRef<T>& array, const Seed& seed,
                                  const std::optional<GlobalBox>& box) {
  fill("fill_uniform", exec, array, seed, UniformLaw<T>(), box);
}

template <class Exec, class T>
void RandomFill<Exec, T>::normal(const Exec& exec, const ArrayRef<T>& array, const Seed& seed,
                                 const Normal& normal, const std::optional<GlobalBox>& box) {
  const DefaultFloatMode mode; // the mean and the deviation are rounded here
  if (!(normal.deviation >= 0)) {
    fail("fill_normal", "the deviation must be zero or more, but is ", normal.deviation);
  }
  if (!is_valid<T>(normal)) {
    fail("fill_normal", "a mean of ", normal.mean, " and a deviation of ", normal.deviation,
         " could give samples that are not finite");
  }
  fill("fill_normal", exec, array, seed, law_of<T>(normal), box);
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template struct RandomFill<Space, float>;                                                        \
  template struct RandomFill<Space, double>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
