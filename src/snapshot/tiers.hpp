// Where each snapshot lies. The newest stay on the device, since they are read back first.
#pragma once

#include "snapshot/arena.hpp"
#include "snapshot/spill_file.hpp"

#include <functional>
#include <memory>

namespace blockwise::detail {

class SnapshotTiers {
public:
  /// Between any two kinds of memory.
  using Copy = std::function<void(void* target, const void* source, uint64_t bytes)>;

  struct Snapshot {
    uint64_t bytes;
    uint64_t serial = 0;  ///< counts the puts
    bool in_file = false; ///< the file may also hold an earlier snapshot of the step
    uint8_t* device = nullptr;
    std::unique_ptr<uint8_t[]> host{};
  };

  SnapshotTiers(const SnapshotArena& arena, const SnapshotOptions& options,
                const std::string& field, Copy copy);

  [[nodiscard]] const std::map<int64_t, Snapshot>& snapshots() const { return m_snapshots; }
  [[nodiscard]] const std::optional<SpillFile>& file() const { return m_file; }
  [[nodiscard]] SnapshotUsage usage() const;

  /// If the disk is full, the stream stays on the host, beyond its budget, and `require_room`
  /// throws.
  void add(int64_t step, const uint8_t* stream, uint64_t bytes);
  void require_room();

  /// What copies a snapshot from the host or the file. Other steps may be erased while it runs.
  [[nodiscard]] std::function<void()> loader(int64_t step, uint8_t* target);
  bool erase(int64_t step);
  void flush();

private:
  struct Tier {
    std::map<uint64_t, int64_t> steps; ///< by serial
    uint64_t bytes = 0;

    void add(int64_t step, const Snapshot& snapshot);
    void remove(const Snapshot& snapshot);
  };

  [[nodiscard]] bool host_is_overfull() const { return m_host.bytes > m_host_budget; }
  [[nodiscard]] uint8_t* make_room_on_device(uint64_t bytes);
  [[nodiscard]] bool return_to_device(int64_t step);
  [[nodiscard]] std::unique_ptr<uint8_t[]> copy_on_host(const uint8_t* stream, uint64_t bytes);
  uint8_t* passage(uint64_t bytes);
  void move_to_host(int64_t step);
  void move_to_file(int64_t step);
  void spill_quietly();
  void write(int64_t step);
  void leave_memory(Snapshot& snapshot);

  SnapshotArena m_arena;
  uint64_t m_host_budget;
  std::optional<SpillFile> m_file;
  Copy m_copy;
  std::map<int64_t, Snapshot> m_snapshots;
  Tier m_device;
  Tier m_host;
  uint64_t m_puts = 0;
  std::vector<uint8_t> m_passage; ///< between the device and the file
};

} // namespace blockwise::detail
