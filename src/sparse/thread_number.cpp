#include <blockwise/detail/sparse/edit_log.hpp>

#include <algorithm>
#include <vector>

namespace blockwise::detail::sparse {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<bool> taken;
};

/// Never destroyed, since the threads of a pool may end after the program's statics.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

class Lease {
public:
  Lease() {
    const std::lock_guard lock(registry().mutex);
    auto& taken = registry().taken;
    m_number = int(std::ranges::find(taken, false) - taken.begin());
    taken.resize(std::max(taken.size(), std::size_t(m_number) + 1));
    taken[m_number] = true;
  }
  ~Lease() {
    const std::lock_guard lock(registry().mutex);
    registry().taken[m_number] = false;
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  [[nodiscard]] int number() const { return m_number; }

private:
  int m_number;
};

} // namespace

int take_thread_number() {
  static thread_local const Lease lease;
  return lease.number();
}

std::mutex& crowd_mutex() {
  static std::mutex mutex;
  return mutex;
}

} // namespace blockwise::detail::sparse
