#include "snapshot/spill_file.hpp"

#include "compress/errors.hpp"
#include "compress/job_setup.hpp"

namespace blockwise::detail {

SpillFile::SpillFile(const std::string& path, FileMode mode, const std::string& field)
    : m_file(path, mode != FileMode::resume), m_kept(mode != FileMode::scratch) {
  if (!m_kept) {
    m_file.remove_name();
  }
  if (m_file.size() == 0) {
    try {
      m_file.write(0, sizeof(snapshot_file_header), snapshot_file_header.data());
    } catch (const Error&) {
      if (mode == FileMode::create) {
        m_file.remove_name();
      }
      throw;
    }
    return;
  }
  SnapshotIndex index = SnapshotIndex::read("SnapshotStore", m_file);
  m_records = std::move(index.records);
  check_field(field);
  for (const auto& [step, record] : m_records) {
    m_ends.insert(record.end());
  }
  for (const SnapshotRecord& record : index.replaced) {
    retire(record);
  }
  m_file.cut(end());
}

// Any one snapshot that is not damaged tells what the file holds.
void SpillFile::check_field(const std::string& field) const {
  for (const auto& [step, record] : m_records) {
    try {
      const StreamInfo info = record.info("SnapshotStore", m_file);
      const std::string held =
          field_text(int(info.type), info.extents.data(), int(info.extents.size()));
      if (held != field) {
        fail("SnapshotStore", m_file.path(), " holds ", held, ", but the field is ", field);
      }
      return;
    } catch (const BadStream&) {
      continue;
    }
  }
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

void SpillFile::sync() {
  if (m_failed_sync) {
    std::rethrow_exception(m_failed_sync);
  }
  try {
    if (m_kept) {
      m_file.sync();
    }
  } catch (const Error&) {
    m_failed_sync = std::current_exception();
    throw;
  }
}

} // namespace blockwise::detail
