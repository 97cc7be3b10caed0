#include "compress/format/excerpt.hpp"

#include "compress/errors.hpp"

#include <algorithm>

namespace blockwise::detail {
namespace {

struct Payload {
  uint32_t block;
  IndexEntry entry;
  uint32_t sum;

  [[nodiscard]] uint64_t end() const { return entry.where + entry.size; }
};

/// In the order in which they lie.
std::vector<Payload> payloads_of(const BoxRecord& record, const uint32_t* index,
                                 const uint32_t* first, const uint32_t* count) {
  const uint64_t words = record.bytes / word_bytes;
  std::vector<Payload> payloads;
  for (uint32_t i = 0; i < count[0] * count[1] * count[2]; ++i) {
    const uint32_t block =
        record.box.number_of({{first[0] + i % count[0], first[1] + i / count[0] % count[1],
                               first[2] + i / count[0] / count[1]}});
    uint32_t stored = 0;
    const IndexEntry entry = IndexEntry::read(index, block, stored);
    if (entry.kind == BlockKind::constant) {
      continue;
    }
    if (entry.where > words || entry.size > words - entry.where) {
      fail_on_damaged_block();
    }
    payloads.push_back({block, entry, stored - entry.checksum(record.box.seed, block, 0)});
  }
  std::ranges::sort(
      payloads, [](const Payload& a, const Payload& b) { return a.entry.where < b.entry.where; });
  return payloads;
}

} // namespace

std::vector<uint32_t> read_excerpt(const BoxRecord& record, const uint32_t* first,
                                   const uint32_t* count, const Fetch& fetch) {
  constexpr uint64_t widest_gap = 4096; // words that cost less to read than another request
  const bool is_whole = std::equal(count, count + 3, record.box.count);
  std::vector<uint32_t> box(is_whole ? record.bytes / word_bytes + words_read_past_box
                                     : index_words(record.box));
  fetch(record.offset, box.size() * word_bytes, box.data());
  if (is_whole) {
    return box;
  }
  std::vector<Payload> payloads = payloads_of(record, box.data(), first, count);
  for (auto payload = payloads.begin(); payload != payloads.end();) {
    const uint64_t from = payload->entry.where;
    const uint64_t to = box.size();
    uint64_t end = from;
    for (; payload != payloads.end() && payload->entry.where <= end + widest_gap; ++payload) {
      end = max(end, payload->end());
      payload->entry.where += to - from;
      payload->entry.write(box.data(), record.box.seed, payload->block, payload->sum);
    }
    box.resize(to + end - from);
    fetch(record.offset + from * word_bytes, (end - from) * word_bytes, box.data() + to);
  }
  box.resize(box.size() + words_read_past_box);
  return box;
}

} // namespace blockwise::detail
