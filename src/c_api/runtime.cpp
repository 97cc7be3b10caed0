#include "c_api/runtime.hpp"

#include <atomic>

namespace blockwise::c_api {
namespace {

using detail::fail;

enum class Ownership { none, started_here, ended_here };

Ownership ownership = Ownership::none;
int starts = 0;
std::atomic<int> users = 0;

void start() {
  if (!Kokkos::is_initialized()) {
    if (ownership != Ownership::none || detail::known_to_be_finalized()) {
      fail<NotStarted>("start", "Kokkos has ended, and cannot start twice in one process");
    }
    detail::initialize_quietly();
    ownership = Ownership::started_here;
  }
  ++starts;
}

void stop() {
  if (starts == 0) {
    fail<NotStarted>("stop", "there is no blockwise_start to match");
  }
  if (starts == 1 && ownership == Ownership::started_here && Kokkos::is_initialized()) {
    if (users > 0) {
      fail("stop", "destroy all plans first; ", users.load(), " are left");
    }
    ownership = Ownership::ended_here;
    Kokkos::finalize();
  }
  --starts;
}

} // namespace

void require_running(const char* function) {
  if (!Kokkos::is_initialized()) {
    fail<NotStarted>(function, "Kokkos is not running; call this between blockwise_start and "
                               "blockwise_stop");
  }
}

KokkosUser::KokkosUser() { ++users; }
KokkosUser::~KokkosUser() { --users; }

} // namespace blockwise::c_api

blockwise_status blockwise_start() { return blockwise::c_api::guarded(blockwise::c_api::start); }
blockwise_status blockwise_stop() { return blockwise::c_api::guarded(blockwise::c_api::stop); }
