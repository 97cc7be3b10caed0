// Makes the checksums of damaged input valid, so that it reaches the decoders behind them.
#pragma once

#include "compress/format/frame.hpp"
#include "fuzz/targets.hpp"
#include "snapshot/file_format.hpp"

#include <algorithm>

namespace fuzz {

using namespace blockwise::detail;

inline void mend_box(uint32_t* stream, uint64_t size, BoxRecord record, int value_bytes) {
  const uint64_t start = record.offset / word_bytes;
  const bool has_extents =
      std::all_of(record.box.extent, record.box.extent + 3, [](int64_t n) { return n >= 0; });
  if (!has_extents || start > size || !complete_box(record.box, value_bytes) ||
      index_words(record.box) > size - start) {
    return;
  }
  uint32_t* box = stream + start;
  for (uint32_t block = 0; block < record.box.blocks(); ++block) {
    uint32_t stored = 0;
    const IndexEntry entry = IndexEntry::read(box, block, stored);
    const bool has_payload = entry.kind != BlockKind::constant && entry.where <= size - start &&
                             entry.size <= size - start - entry.where;
    entry.write(box, record.box.seed, block,
                has_payload ? checksum(box + entry.where, entry.size) : 0);
  }
}

/// Also sets the stream's size to these words.
inline void mend_stream(uint32_t* stream, uint64_t size) {
  const int rank = size < 2 ? 0 : Header::rank_in(stream);
  if (rank < 1 || rank > highest_rank || size < uint64_t(Header::words(rank))) {
    return;
  }
  Header header = Header::read(stream);
  const uint64_t directory_words = uint64_t(header.boxes) * BoxRecord::words(rank);
  if (directory_words <= size - Header::words(rank)) {
    const uint32_t* directory = stream + size - directory_words;
    for (uint64_t at = 0; at < directory_words; at += BoxRecord::words(rank)) {
      mend_box(stream, size, BoxRecord::read(directory + at, rank), header.value_bytes);
    }
    header.directory_checksum = checksum(directory, directory_words);
  }
  header.bytes = size * word_bytes;
  header.write(stream);
}

inline void mend_snapshots(uint32_t* file, uint64_t size) {
  constexpr uint64_t head_words = sizeof(SnapshotRecord::Head) / word_bytes;
  for (uint64_t at = snapshot_file_header.size(); at + head_words <= size;) {
    const SnapshotRecord record{read_value<int64_t>(file + at + 1), at * word_bytes,
                                read_value<uint64_t>(file + at + 3)};
    file[at + head_words - 1] = record.head(SnapshotRecord::State(file[at])).back();
    at += head_words;
    const uint64_t words = min(record.bytes / word_bytes, size - at);
    mend_stream(file + at, words);
    at += words;
  }
}

inline void mend_sparse_file(uint32_t* file, uint64_t size) {
  if (size > 0) {
    file[size - 1] = checksum(file, size - 1);
  }
}

/// Input that is no whole number of words stays as it is, so that the checks are reached too.
inline void mend(Bytes& input, void (*how)(uint32_t*, uint64_t)) {
  if (input.size() % word_bytes == 0) {
    how(reinterpret_cast<uint32_t*>(input.data()), input.size() / word_bytes);
  }
}

} // namespace fuzz
