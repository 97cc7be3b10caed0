/// What a snapshot store may use, and what it holds: see snapshot_store.hpp.
#pragma once

#include <blockwise/accuracy.hpp>

#include <string>

namespace blockwise {

enum class FileMode : std::uint8_t {
  create,  ///< a new file, which holds every snapshot once the store is gone
  resume,  ///< the same, starting with the snapshots of an existing file
  scratch, ///< a new file that loses its name at once, so that nothing is ever left of it
};

struct SnapshotOptions {
  /// All that the store allocates on the device. By default, room for three plain fields.
  std::optional<std::uint64_t> device_bytes = std::nullopt;
  /// For the snapshots that have left the device.
  std::uint64_t host_bytes = UINT64_MAX;
  /// For those that have left the host. Without one, a full store refuses further snapshots.
  std::string file{};
  FileMode mode = FileMode::create;
  std::optional<FillValue> fill = std::nullopt;
};

struct SnapshotUsage {
  struct Part {
    std::uint64_t snapshots = 0;
    std::uint64_t bytes = 0;
  };

  Part all;
  Part device;
  Part host;
  Part file;                          ///< after `flush`, this includes those that are in memory too
  std::uint64_t plain_bytes = 0;      ///< what all would take without compression
  std::uint64_t device_allocated = 0; ///< with the workspace and the room that is still free
};

} // namespace blockwise
