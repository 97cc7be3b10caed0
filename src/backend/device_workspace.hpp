// A little device memory for the length of one call. It is kept for the next, since allocating and
// freeing take longer than reading a gigabyte, and make every instance wait.
#pragma once

#include <blockwise/detail/backend/spaces.hpp>

#include <algorithm>
#include <list>
#include <mutex>

namespace blockwise::detail {

class DeviceWorkspace {
public:
  DeviceWorkspace(const DeviceSpace& exec, std::size_t bytes) : m_exec(exec) {
#if defined(BLOCKWISE_ENABLE_CUDA)
    const int device = exec.cuda_device();
#else
    const int device = exec.hip_device();
#endif
    Spares& all = spares();
    const std::lock_guard lock(all.mutex);
    const auto spare = std::find_if(all.blocks.begin(), all.blocks.end(), [&](const Block& block) {
      return block.device == device && block.bytes.size() >= bytes;
    });
    if (spare != all.blocks.end()) {
      m_own.splice(m_own.end(), all.blocks, spare);
      return;
    }
    const std::string label = "blockwise::workspace";
    m_own.push_back(
        {device, Bytes(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), bytes)});
    Kokkos::push_finalize_hook([] { spares().blocks.clear(); });
  }

  ~DeviceWorkspace() {
    const std::lock_guard lock(spares().mutex);
    spares().blocks.splice(spares().blocks.end(), m_own);
  }
  DeviceWorkspace(const DeviceWorkspace&) = delete;
  DeviceWorkspace& operator=(const DeviceWorkspace&) = delete;

  [[nodiscard]] void* data() const { return m_own.front().bytes.data(); }

  /// Copies the first bytes to the host, and fences the instance.
  void fetch(void* target, std::size_t bytes) const {
    Kokkos::deep_copy(m_exec,
                      Kokkos::View<char*, Kokkos::HostSpace>(static_cast<char*>(target), bytes),
                      Bytes(m_own.front().bytes.data(), bytes));
    m_exec.fence();
  }

private:
  using Bytes = Kokkos::View<char*, DeviceSpace::memory_space>;
  struct Block {
    int device;
    Bytes bytes;
  };
  struct Spares {
    std::mutex mutex;
    std::list<Block> blocks;
  };

  /// Never destroyed, because Kokkos may be finalised after the static objects are.
  static Spares& spares() {
    static auto* const all = new Spares;
    return *all;
  }

  const DeviceSpace& m_exec;
  std::list<Block> m_own;
};

} // namespace blockwise::detail
