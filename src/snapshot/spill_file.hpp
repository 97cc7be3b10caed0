#pragma once

#include "snapshot/file_format.hpp"

#include <blockwise/snapshot_options.hpp>

#include <set>

namespace blockwise::detail {

/// Writes a snapshot file so that, wherever a write stops, the records before it stay whole.
class SpillFile {
public:
  SpillFile(const std::string& path, FileMode mode);

  [[nodiscard]] const std::map<int64_t, SnapshotRecord>& records() const { return m_records; }
  [[nodiscard]] const InputFile& file() const { return m_file; }
  [[nodiscard]] bool is_kept() const { return m_kept; }

  /// Replaces an earlier record of the step. Changes nothing if the disk is full.
  void append(int64_t step, const uint8_t* stream, uint64_t bytes);
  void erase(int64_t step);
  void sync() const;

private:
  [[nodiscard]] uint64_t end() const { return *m_ends.rbegin(); }
  void write_head(const SnapshotRecord& record, SnapshotRecord::State state) const;
  void retire(const SnapshotRecord& record);

  UpdatedFile m_file;
  bool m_kept;
  std::map<int64_t, SnapshotRecord> m_records;
  std::set<uint64_t> m_ends{sizeof(snapshot_file_header)}; ///< of the header and the records
};

} // namespace blockwise::detail
