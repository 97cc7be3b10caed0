#include <blockwise/detail/erf/over_views.hpp>

#include "erf/kernels.hpp"
#include "rows/host_rows.hpp"

#include <blockwise/error.hpp>

namespace blockwise::detail {

template <class Exec, class T>
void inverse_erf_of_array(const Exec& exec, InverseErf function, const ArrayRef<const T>& arguments,
                          const ArrayRef<T>& results) {
  if (arguments.shape.extents != results.shape.extents) {
    fail(name_of(function), "the arguments are ", extents_text(arguments.shape),
         ", but the results are ", extents_text(results.shape));
  }
  const Rows rows(results.shape, arguments.shape.strides);
  if (rows.size() == 0) {
    return;
  }
  const auto same_step = [](const Offsets& step) { return step.cell == step.source; };
  if (arguments.data == results.data &&
      !(same_step(rows.row().step) && for_every_outer_step(rows, same_step))) {
    fail(name_of(function),
         "the arguments and the results start at the same cell, but differ in layout");
  }
  const ProfilingRegion region("blockwise::erf::invert");
  const ErfJob<T> job{function, arguments.data, results.data};
  if constexpr (runs_on_host<Exec>) {
    share_rows("blockwise::erf::rows", exec, rows.in_source_order(),
               [&](const Rows& part) { host::invert_rows(job, part); });
  } else {
    device::invert_rows(exec, job, rows.along_source());
  }
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template void inverse_erf_of_array(const Space&, InverseErf, const ArrayRef<const float>&,       \
                                     const ArrayRef<float>&);                                      \
  template void inverse_erf_of_array(const Space&, InverseErf, const ArrayRef<const double>&,      \
                                     const ArrayRef<double>&);
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
