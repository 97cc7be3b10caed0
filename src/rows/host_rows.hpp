#pragma once

#include "rows/rows.hpp"
#include <blockwise/detail/backend/host_launch.hpp>

namespace blockwise::detail {

/// Calls `work(part)` on as many threads as the rows are worth.
template <class Exec, class Work>
void share_rows(const char* label, const Exec& exec, const Rows& rows, const Work& work) {
  constexpr int cells_worth_a_thread = 4096;
  const int workers =
      int(clamp<int64_t>(rows.size() / cells_worth_a_thread, 1, exec.concurrency()));
  launch_workers(label, exec, workers, [&](int worker) {
    if (const Rows part = rows.part(worker, workers); part.size() > 0) {
      work(part);
    }
  });
}

} // namespace blockwise::detail
