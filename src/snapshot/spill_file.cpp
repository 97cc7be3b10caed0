#include "snapshot/spill_file.hpp"

#include <blockwise/error.hpp>

namespace blockwise::detail {

SpillFile::SpillFile(const std::string& path, FileMode mode)
    : m_file(path, mode != FileMode::resume), m_kept(mode != FileMode::scratch) {
  if (!m_kept) {
    m_file.remove_name();
  }
  if (m_file.size() == 0) {
    m_file.write(0, sizeof(snapshot_file_header), snapshot_file_header.data());
    return;
  }
  SnapshotIndex index = SnapshotIndex::read("SnapshotStore", m_file);
  m_records = std::move(index.records);
  for (const auto& [step, record] : m_records) {
    m_ends.insert(record.end());
  }
  for (const SnapshotRecord& record : index.replaced) {
    retire(record);
  }
  m_file.cut(end());
}

void SpillFile::append(int64_t step, const uint8_t* stream, uint64_t bytes) {
  const SnapshotRecord record{step, end(), bytes};
  const auto earlier = m_records.find(step);
  try {
    // The head goes last: it is what makes the record count.
    m_file.write(record.stream_offset(), bytes, stream);
    write_head(record, SnapshotRecord::State::kept);
    if (earlier != m_records.end()) {
      sync(); // or a power cut could take both
      retire(earlier->second);
    }
  } catch (const Error&) {
    m_file.cut(record.offset);
    throw;
  }
  m_ends.insert(record.end());
  m_records[step] = record;
}

void SpillFile::erase(int64_t step) {
  const auto found = m_records.find(step);
  if (found == m_records.end()) {
    return;
  }
  if (const SnapshotRecord& record = found->second; record.end() == end()) {
    m_file.cut(*std::next(m_ends.rbegin()));
    m_ends.erase(record.end());
  } else {
    retire(record);
  }
  m_records.erase(found);
}

void SpillFile::write_head(const SnapshotRecord& record, SnapshotRecord::State state) const {
  const SnapshotRecord::Head head = record.head(state);
  m_file.write(record.offset, sizeof(head), head.data());
}

void SpillFile::retire(const SnapshotRecord& record) {
  write_head(record, SnapshotRecord::State::erased);
  m_file.discard(record.stream_offset(), record.bytes);
  m_ends.erase(record.end());
}

void SpillFile::sync() const {
  if (m_kept) {
    m_file.sync();
  }
}

} // namespace blockwise::detail
