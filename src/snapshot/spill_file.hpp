#pragma once

#include "snapshot/file_format.hpp"

#include <blockwise/snapshot_options.hpp>

#include <exception>
#include <set>

namespace blockwise::detail {

/// Writes a snapshot file so that, wherever a write stops, the records before it stay whole.
class SpillFile {
public:
  /// A file that is resumed must hold the `field` that `field_text` describes.
  SpillFile(const std::string& path, FileMode mode, const std::string& field);

  [[nodiscard]] const std::map<int64_t, SnapshotRecord>& records() const { return m_records; }
  [[nodiscard]] const InputFile& file() const { return m_file; }
  [[nodiscard]] bool is_kept() const { return m_kept; }

  /// Replaces an earlier record of the step. Changes nothing if the disk is full.
  void append(int64_t step, const uint8_t* stream, uint64_t bytes);
  void erase(int64_t step);
  void sync();

private:
  [[nodiscard]] uint64_t end() const { return *m_ends.rbegin(); }
  void check_field(const std::string& field) const;
  void write_head(const SnapshotRecord& record, SnapshotRecord::State state) const;
  void retire(const SnapshotRecord& record);

  UpdatedFile m_file;
  bool m_kept;
  std::exception_ptr m_failed_sync; ///< the system tells of lost writes only once
  std::map<int64_t, SnapshotRecord> m_records;
  std::set<uint64_t> m_ends{sizeof(snapshot_file_header)}; ///< of the header and the records
};

} // namespace blockwise::detail
