#include <blockwise/detail/compare/of_views.hpp>

#include "compare/comparer.hpp"
#include "compare/host_compare.hpp"

#include <blockwise/detail/backend/host_launch.hpp>

namespace blockwise::detail {
namespace comparing {
namespace {

template <class Exec> Findings examine_on_host(const Exec& exec, const Job& job, const Rows& rows) {
  constexpr int cells_worth_a_thread = 16384;
  const Runs runs = host_runs(rows);
  const auto workers =
      int(clamp<int64_t>(rows.size() / cells_worth_a_thread, 1, exec.concurrency()));
  std::vector<Totals> parts(workers);
  launch_workers("blockwise::compare::tally", exec, workers, [&](int worker) {
    parts[worker] = total_on_host(job, runs, runs.count() * worker / workers,
                                  runs.count() * (worker + 1) / workers);
  });
  exec.fence();
  Findings findings;
  for (const Totals& part : parts) {
    findings.totals.add(part);
  }
  for (const Sought sought : {first_mismatch, worst_difference}) {
    findings.cells[sought] = find_on_host(job, rows, findings.totals, sought);
  }
  return findings;
}

} // namespace

template <class Exec>
void Comparer::add(const Exec& exec, const Array& expected, const Array& actual,
                   const PerAxis& origin) {
  const ProfilingRegion region("blockwise::compare::compare");
  const auto examine = [&exec](const Job& job, const Rows& rows) {
    if constexpr (runs_on_host<Exec>) {
      return examine_on_host(exec, job, rows);
    } else {
      return examine_on_device(exec, job, rows);
    }
  };
  add_with(examine, expected, actual, origin);
}

} // namespace comparing

template <class Exec>
Comparison compare_arrays(const Exec& exec, const TypedArray<const void>& expected,
                          const TypedArray<const void>& actual, const Criterion& criterion,
                          Nans nans) {
  comparing::Comparer comparer(criterion, nans);
  comparer.add(exec, expected, actual, {});
  return comparer.report();
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template void comparing::Comparer::add(const Space&, const Array&, const Array&,                 \
                                         const PerAxis&);                                          \
  template Comparison compare_arrays(const Space&, const TypedArray<const void>&,                  \
                                     const TypedArray<const void>&, const Criterion&, Nans);
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
