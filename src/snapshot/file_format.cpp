#include "snapshot/file_format.hpp"

#include <blockwise/error.hpp>

#include <utility>

namespace blockwise::detail {
namespace {

using Head = SnapshotRecord::Head;
using State = SnapshotRecord::State;

void check_header(const char* function, const InputFile& file) {
  std::array<uint32_t, snapshot_file_header.size()> words{};
  file.read(0, min<uint64_t>(file.size(), sizeof(words)), words.data());
  if (file.size() < sizeof(words) || words[0] != snapshot_file_header[0] ||
      words[1] != snapshot_file_header[1]) {
    fail(function, file.path(), " is not a snapshot file");
  }
  if (words != snapshot_file_header) {
    fail(function, file.path(), " has format version ", read_value<uint64_t>(&words[2]),
         ", but this library reads version ", snapshot_file_header[2]);
  }
}

/// Reads ahead, since the search for a head goes word by word.
class Window {
public:
  explicit Window(const InputFile& file) : m_file(file) {}

  /// Offsets must rise.
  const uint32_t* head_at(uint64_t offset) {
    if (offset + sizeof(Head) > m_end) {
      m_start = offset;
      m_end = min<uint64_t>(offset + sizeof(m_words), m_file.size());
      m_file.read(m_start, m_end - m_start, m_words.data());
    }
    return &m_words[(offset - m_start) / word_bytes];
  }

private:
  const InputFile& m_file;
  std::array<uint32_t, 4096> m_words{};
  uint64_t m_start = 0;
  uint64_t m_end = 0;
};

} // namespace

Head SnapshotRecord::head(State state) const {
  // The offset is part of the checksum, so that no copy of a head within a stream passes.
  uint32_t words[7] = {uint32_t(state)};
  write_value(words + 1, step);
  write_value(words + 3, bytes);
  write_value(words + 5, offset);
  return {words[0], words[1], words[2], words[3], words[4], checksum(words, std::size(words))};
}

StreamInfo SnapshotRecord::info(const char* function, const InputFile& file) const {
  const auto fetch = [&](uint64_t from, uint64_t size, void* target) {
    file.read(stream_offset() + from, size, target);
  };
  return Container::read(function, bytes, fetch).info();
}

SnapshotIndex SnapshotIndex::read(const char* function, const InputFile& file) {
  check_header(function, file);
  SnapshotIndex index;
  Window window(file);
  for (uint64_t offset = sizeof(snapshot_file_header); offset + sizeof(Head) <= file.size();) {
    const uint32_t* words = window.head_at(offset);
    const auto state = State(words[0]);
    const SnapshotRecord record{read_value<int64_t>(words + 1), offset,
                                read_value<uint64_t>(words + 3)};
    const bool whole = (state == State::kept || state == State::erased) &&
                       record.head(state).back() == words[5] && record.bytes > 0 &&
                       record.bytes % word_bytes == 0 &&
                       record.bytes <= file.size() - record.stream_offset();
    offset = whole ? record.end() : offset + word_bytes;
    if (whole && state == State::kept) {
      if (const auto [place, is_first] = index.records.emplace(record.step, record); !is_first) {
        index.replaced.push_back(std::exchange(place->second, record));
      }
    }
  }
  return index;
}

} // namespace blockwise::detail
