#pragma once

#include <blockwise/detail/backend/spaces.hpp>

#if defined(BLOCKWISE_ENABLE_OPENMP)
#include <omp.h>
#endif
#include <sched.h>

#include <future>
#include <vector>

namespace blockwise::detail {

/// Starts threads that may use all of the process's cores. One that OpenMP has bound to a core
/// would pass that on, and its helpers would take turns with it.
class HelperThreads {
public:
  HelperThreads() {
#if defined(BLOCKWISE_ENABLE_OPENMP)
    for (int place = 0; place < omp_get_num_places(); ++place) {
      std::vector<int> cores(omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, cores.data());
      for (const int core : cores) {
        CPU_SET(core, &m_cores);
      }
    }
#endif
  }

  template <class Work> [[nodiscard]] std::future<void> start(Work work) const {
    return std::async(std::launch::async, [cores = m_cores, work = std::move(work)] {
      if (CPU_COUNT(&cores) > 0) {
        sched_setaffinity(0, sizeof(cores), &cores);
      }
      work();
    });
  }

private:
  cpu_set_t m_cores{};
};

} // namespace blockwise::detail
