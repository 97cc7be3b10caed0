#include <blockwise/snapshot_store.hpp>

#include "snapshot/file_format.hpp"

namespace blockwise {

struct SnapshotFile::Contents {
  explicit Contents(const std::string& path)
      : file(path), index(detail::SnapshotIndex::read("SnapshotFile", file)) {}

  [[nodiscard]] const detail::SnapshotRecord& record(std::int64_t step) const {
    const auto found = index.records.find(step);
    if (found == index.records.end()) {
      detail::fail("SnapshotFile", file.path(), " has no step ", step);
    }
    return found->second;
  }

  detail::InputFile file;
  detail::SnapshotIndex index;
};

SnapshotFile::SnapshotFile(const std::string& path)
    : m_contents(std::make_shared<Contents>(path)) {}

std::vector<std::int64_t> SnapshotFile::steps() const {
  return detail::steps_in(m_contents->index.records);
}

StreamInfo SnapshotFile::info(std::int64_t step) const {
  return m_contents->record(step).info("SnapshotFile", m_contents->file);
}

std::vector<std::uint8_t> SnapshotFile::read(std::int64_t step) const {
  const detail::SnapshotRecord& record = m_contents->record(step);
  std::vector<std::uint8_t> bytes(record.bytes);
  m_contents->file.read(record.stream_offset(), record.bytes, bytes.data());

  // A store that is still running may have given the place to another step.
  detail::SnapshotRecord::Head head{};
  m_contents->file.read(record.offset, sizeof(head), head.data());
  if (head != record.head(detail::SnapshotRecord::State::kept)) {
    detail::fail("SnapshotFile", "step ", step, " has been erased from ", m_contents->file.path());
  }
  return bytes;
}

} // namespace blockwise
