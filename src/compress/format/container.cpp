#include "compress/format/container.hpp"

#include "compress/errors.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace blockwise::detail {
namespace {

/// The product, or -1 if an extent is negative or the values could not be addressed.
int64_t cells_in(const int64_t* extents, int rank) {
  constexpr int64_t most_cells = int64_t(1) << 59;
  if (std::any_of(extents, extents + rank, [](int64_t n) { return n < 0 || n > most_cells; })) {
    return -1;
  }
  if (std::count(extents, extents + rank, 0) > 0) {
    return 0;
  }
  int64_t cells = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (extents[axis] > most_cells / cells) {
      return -1;
    }
    cells *= extents[axis];
  }
  return cells;
}

Header read_header(const char* function, uint64_t available, const Fetch& fetch) {
  uint32_t words[Header::words(highest_rank)] = {};
  const uint64_t fetched = min<uint64_t>(available, sizeof(words));
  if (fetched > 0) {
    fetch(0, fetched, words);
  }
  if (words[Header::magic_at] != stream_magic) {
    fail<BadStream>(function, "this is not a Blockwise stream");
  }
  const int rank = Header::rank_in(words);
  const int count = Header::words(min(rank, highest_rank));
  if (available >= uint64_t(2) * word_bytes && Header::version_in(words) != format_version) {
    fail<BadStream>(function, "the stream has format version ", Header::version_in(words),
                    ", but this library reads version ", format_version);
  }
  if (available < uint64_t(count) * word_bytes) {
    fail<BadStream>(function, "the stream is cut short: its ", available,
                    " bytes end within the header");
  }
  if (rank < 1 || rank > highest_rank || words[count - 1] != checksum(words, count - 1)) {
    fail<BadStream>(function, "the stream is damaged: its header fails the checksum");
  }
  const Header header = Header::read(words);
  if ((header.value_bytes != 4 && header.value_bytes != 8) || header.mode > Mode::lattice) {
    fail<BadStream>(function,
                    "the stream has a value type or mode that this library does not know");
  }
  if (header.bytes > available) {
    fail<BadStream>(function, "the stream is cut short: it has ", available, " of its ",
                    header.bytes, " bytes");
  }
  const uint64_t frame_words = count + uint64_t(header.boxes) * BoxRecord::words(rank);
  if (header.bytes % word_bytes != 0 || header.bytes / word_bytes < frame_words ||
      cells_in(header.extents, rank) < 0) {
    fail<BadStream>(function, "the stream is damaged: its header holds impossible sizes");
  }
  return header;
}

bool lies_in_field(const BoxRecord& record, const Header& header) {
  int64_t extents[highest_rank];
  std::fill_n(extents, highest_rank, 1);
  uint32_t named = 0;
  for (int i = 0; i < 3; ++i) {
    const int axis = record.box.axis[i];
    if (axis == no_axis ? record.box.extent[i] != 1
                        : axis >= header.rank || (named >> axis & 1) != 0) {
      return false;
    }
    if (axis != no_axis) {
      named |= 1U << axis;
      extents[axis] = record.box.extent[i];
    }
  }
  for (int axis = 0; axis < header.rank; ++axis) {
    if (extents[axis] < 0 || record.origin[axis] < 0 ||
        record.origin[axis] > header.extents[axis] - extents[axis]) {
      return false;
    }
  }
  return true;
}

bool lies_in_stream(const BoxRecord& record, uint64_t end) {
  return record.offset % word_bytes == 0 && record.offset <= end &&
         record.bytes <= end - record.offset &&
         index_words(record.box) <= record.bytes / word_bytes;
}

/// A hash: the weights of single indices are its differences.
uint64_t weight_below(int axis, int64_t index) {
  uint64_t mixed = uint64_t(index) * highest_rank + axis + 1;
  for (int round = 0; round < 3; ++round) {
    mixed *= 0x9E3779B97F4A7C15;
    mixed ^= mixed >> 32;
  }
  return mixed;
}

} // namespace

Container Container::read(const char* function, uint64_t available, const Fetch& fetch) {
  Container container{read_header(function, available, fetch), {}};
  const Header& header = container.header;
  const uint64_t record_words = BoxRecord::words(header.rank);
  std::vector<uint32_t> directory(header.boxes * record_words);
  const uint64_t start = header.bytes - directory.size() * word_bytes;
  if (!directory.empty()) {
    fetch(start, directory.size() * word_bytes, directory.data());
  }
  if (checksum(directory.data(), directory.size()) != header.directory_checksum) {
    fail<BadStream>(function, "the stream is damaged: its directory fails the checksum");
  }
  for (uint64_t i = 0; i < header.boxes; ++i) {
    BoxRecord record = BoxRecord::read(&directory[i * record_words], header.rank);
    if (record.box.form > BlockForm::run || !lies_in_field(record, header) ||
        !complete_box(record.box, header.value_bytes) || !lies_in_stream(record, start)) {
      fail<BadStream>(function, "the stream is damaged: box ", i,
                      " lies outside the field or the stream");
    }
    container.records.push_back(record);
  }
  if (!covers_once(header, container.records)) {
    fail<BadStream>(function, "the stream is damaged: its boxes do not add up to the field");
  }
  return container;
}

Container Container::read(const char* function, uint64_t available, const uint8_t* stream) {
  return read(function, available, [stream](uint64_t offset, uint64_t bytes, void* target) {
    std::memcpy(target, stream + offset, bytes);
  });
}

StreamInfo Container::info() const {
  StreamInfo info{format_version,
                  ValueType(header.value_bytes),
                  {header.extents, header.extents + header.rank},
                  header.first_index_fastest,
                  header.mode,
                  header.setting,
                  header.bound,
                  header.bytes,
                  header.boxes};
  for (const BoxRecord& record : records) {
    info.blocks += record.box.blocks();
  }
  return info;
}

// With a random weight for each index of each axis, and their product for a cell, the boxes must
// weigh as much as the field. A box's weight takes one subtraction per axis, so no pairs are
// compared.
bool covers_once(const Header& header, const std::vector<BoxRecord>& records) {
  const auto weight = [&](const auto& begin, const auto& extent) {
    uint64_t product = 1;
    for (int axis = 0; axis < header.rank; ++axis) {
      product *= weight_below(axis, begin(axis) + extent(axis)) - weight_below(axis, begin(axis));
    }
    return product;
  };
  uint64_t left = weight([](int) { return 0; }, [&](int axis) { return header.extents[axis]; });
  for (const BoxRecord& record : records) {
    left -= weight([&](int axis) { return record.origin[axis]; },
                   [&](int axis) { return record.extent_along(axis); });
  }
  return left == 0;
}

uint64_t write_frame(Header header, const std::vector<BoxRecord>& records, uint64_t end,
                     const Put& put) {
  const std::size_t record_words = BoxRecord::words(header.rank);
  std::vector<uint32_t> directory(records.size() * record_words);
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i].write(&directory[i * record_words], header.rank);
  }
  put(end, directory.size() * word_bytes, directory.data());
  header.boxes = uint32_t(records.size());
  header.bytes = end + directory.size() * word_bytes;
  header.directory_checksum = checksum(directory.data(), directory.size());
  uint32_t words[Header::words(highest_rank)];
  header.write(words);
  put(0, uint64_t(Header::words(header.rank)) * word_bytes, words);
  return header.bytes;
}

ContainerWriter::ContainerWriter(const std::vector<int64_t>& extents, bool first_index_fastest,
                                 Put put)
    : m_end(uint64_t(Header::words(int(extents.size()))) * word_bytes), m_put(std::move(put)) {
  m_header.rank = int(extents.size());
  m_header.first_index_fastest = first_index_fastest;
  std::ranges::copy(extents, m_header.extents);
}

void ContainerWriter::add(const std::vector<int64_t>& origin, const uint8_t* part, uint64_t bytes,
                          const std::vector<int>& axes) {
  const Container container = Container::read("compress", bytes, part);
  m_header.value_bytes = container.header.value_bytes;
  m_header.mode = container.header.mode;
  m_header.setting = container.header.setting;
  m_header.bound = container.header.bound;
  if (cells_in(m_header.extents, m_header.rank) == 0) {
    return; // a box can be empty along three axes at most, and the field needs none
  }
  for (const BoxRecord& own : container.records) {
    BoxRecord record{own.box, std::exchange(m_end, m_end + own.bytes), own.bytes, {}};
    std::ranges::copy(origin, record.origin);
    for (int axis = 0; axis < container.header.rank; ++axis) {
      record.origin[axes[axis]] += own.origin[axis];
    }
    for (uint8_t& axis : record.box.axis) {
      axis = axis == no_axis ? no_axis : uint8_t(axes[axis]);
    }
    (void)complete_box(record.box, m_header.value_bytes); // it has as many blocks as before
    m_records.push_back(record);
    if (own.box.blocks() == 0) {
      continue;
    }
    // The axes are part of the seed, which is a term of each block's checksum.
    std::vector<uint32_t> index(index_words(own.box));
    const uint64_t index_bytes = index.size() * word_bytes;
    std::memcpy(index.data(), part + own.offset, index_bytes);
    for (std::size_t i = IndexEntry::words - 1; i < index.size(); i += IndexEntry::words) {
      index[i] += record.box.seed - own.box.seed;
    }
    m_put(record.offset, index_bytes, index.data());
    m_put(record.offset + index_bytes, own.bytes - index_bytes, part + own.offset + index_bytes);
  }
}

} // namespace blockwise::detail
