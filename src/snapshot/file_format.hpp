// A snapshot file is a header and then records, each of a head and a stream. See docs/format.md.
#pragma once

#include "compress/format/container.hpp"
#include "io/file.hpp"

#include <array>
#include <map>

namespace blockwise::detail {

/// "BWSNAPSH", the version, and a word of zeros.
inline constexpr std::array<uint32_t, 4> snapshot_file_header{0x4E535742, 0x48535041, 1, 0};

struct SnapshotRecord {
  enum class State : uint32_t { kept = 0x5045454B, erased = 0x454E4F47 }; // "KEEP", "GONE"
  using Head = std::array<uint32_t, 6>;

  int64_t step;
  uint64_t offset; ///< of the head
  uint64_t bytes;  ///< of the stream

  [[nodiscard]] uint64_t stream_offset() const { return offset + sizeof(Head); }
  [[nodiscard]] uint64_t end() const { return stream_offset() + bytes; }
  [[nodiscard]] Head head(State state) const;
  /// Throws unless the stream's header and directory are whole.
  [[nodiscard]] StreamInfo info(const char* function, const InputFile& file) const;
};

struct SnapshotIndex {
  std::map<int64_t, SnapshotRecord> records;
  /// Those of a step that has a later record, which an interrupted writer has not erased.
  std::vector<SnapshotRecord> replaced;

  /// Passes over all that is no whole record, so that damage costs only the snapshot that it hits.
  static SnapshotIndex read(const char* function, const InputFile& file);
};

template <class Map> std::vector<int64_t> steps_in(const Map& map) {
  std::vector<int64_t> steps;
  steps.reserve(map.size());
  for (const auto& entry : map) {
    steps.push_back(entry.first);
  }
  return steps;
}

} // namespace blockwise::detail
