// The header before the boxes and the directory after them. Both can be written last.
#pragma once

#include "compress/format/box.hpp"

#include <blockwise/accuracy.hpp>

namespace blockwise::detail {

inline constexpr uint32_t stream_magic = 0x5A574289; // 0x89 'B' 'W' 'Z'
inline constexpr int format_version = 1;
inline constexpr int highest_rank = 8;

struct Header {
  /// Word positions.
  enum : int {
    magic_at = 0,
    kind_at = 1,
    bytes_at = 2,
    setting_at = 4,
    bound_at = 6,
    boxes_at = 8,
    directory_checksum_at = 9,
    extents_at = 10
  };

  int value_bytes;
  int rank;
  Mode mode;
  bool first_index_fastest;
  uint64_t bytes;
  double setting;
  double bound;
  uint32_t boxes;
  uint32_t directory_checksum;
  int64_t extents[highest_rank];

  BLOCKWISE_INLINE static constexpr int words(int rank) { return extents_at + 2 * rank + 1; }

  BLOCKWISE_FUNCTION void write(uint32_t* out) const {
    out[magic_at] = stream_magic;
    out[kind_at] = format_version | value_bytes << 8 | rank << 16 | int(mode) << 24 |
                   int(first_index_fastest) << 28;
    write_value(out + bytes_at, bytes);
    write_value(out + setting_at, setting);
    write_value(out + bound_at, bound);
    out[boxes_at] = boxes;
    out[directory_checksum_at] = directory_checksum;
    for (int axis = 0; axis < rank; ++axis) {
      write_value(&out[extents_at + 2 * axis], extents[axis]);
    }
    out[words(rank) - 1] = checksum(out, words(rank) - 1);
  }

  BLOCKWISE_INLINE static int version_in(const uint32_t* in) { return int(in[kind_at] & 0xFF); }
  BLOCKWISE_INLINE static int rank_in(const uint32_t* in) { return int(in[kind_at] >> 16 & 0xFF); }

  /// The rank must have been checked.
  BLOCKWISE_FUNCTION static Header read(const uint32_t* in) {
    Header header{int(in[kind_at] >> 8 & 0xFF),        rank_in(in),
                  Mode(in[kind_at] >> 24 & 0xF),       (in[kind_at] >> 28 & 1) != 0,
                  read_value<uint64_t>(in + bytes_at), read_value<double>(in + setting_at),
                  read_value<double>(in + bound_at),   in[boxes_at],
                  in[directory_checksum_at],           {}};
    for (int axis = 0; axis < header.rank; ++axis) {
      header.extents[axis] = read_value<int64_t>(&in[extents_at + 2 * axis]);
    }
    return header;
  }
};

/// An entry of the directory. The box has extent 1 along the axes that it does not name.
struct BoxRecord {
  Box box;
  uint64_t offset; ///< in bytes from the stream's start
  uint64_t bytes;
  int64_t origin[highest_rank];

  BLOCKWISE_INLINE static constexpr int words(int rank) { return 11 + 2 * rank; }

  /// Along an axis of the field.
  [[nodiscard]] int64_t extent_along(int axis) const {
    for (int i = 0; i < 3; ++i) {
      if (box.axis[i] == axis) {
        return box.extent[i];
      }
    }
    return 1;
  }

  BLOCKWISE_FUNCTION void write(uint32_t* out, int rank) const {
    out[0] = box.descriptor();
    write_value(out + 1, offset);
    write_value(out + 3, bytes);
    for (int i = 0; i < 3 + rank; ++i) {
      write_value(&out[5 + 2 * i], i < 3 ? box.extent[i] : origin[i - 3]);
    }
  }

  /// The box still needs `complete_box`.
  static BoxRecord read(const uint32_t* in, int rank) {
    BoxRecord record{{}, read_value<uint64_t>(in + 1), read_value<uint64_t>(in + 3), {}};
    record.box.form = BlockForm(in[0] >> 24);
    for (int i = 0; i < 3; ++i) {
      record.box.axis[i] = uint8_t(in[0] >> (8 * i));
    }
    for (int i = 0; i < 3 + rank; ++i) {
      (i < 3 ? record.box.extent[i] : record.origin[i - 3]) = read_value<int64_t>(&in[5 + 2 * i]);
    }
    return record;
  }
};

/// The frame of a stream whose one box covers the field, as a kernel writes and checks it.
struct SingleBoxFrame {
  static constexpr int most_words = Header::words(3) + BoxRecord::words(3);

  Header header;

  [[nodiscard]] BLOCKWISE_INLINE int header_words() const { return Header::words(header.rank); }
  [[nodiscard]] BLOCKWISE_INLINE int directory_words() const {
    return BoxRecord::words(header.rank);
  }
  [[nodiscard]] BLOCKWISE_INLINE int words() const { return header_words() + directory_words(); }

  /// Writes the header and then the directory, for a stream of `header.bytes`.
  BLOCKWISE_FUNCTION void write(const Box& box, uint32_t* out) {
    const BoxRecord record{box,
                           uint64_t(header_words()) * word_bytes,
                           header.bytes - uint64_t(words()) * word_bytes,
                           {}};
    record.write(out + header_words(), header.rank);
    header.boxes = 1;
    header.directory_checksum = checksum(out + header_words(), directory_words());
    header.write(out);
  }

  /// Where word `i` of what `write` gives lies in the stream.
  [[nodiscard]] BLOCKWISE_INLINE uint64_t position(int i) const {
    return i < header_words() ? uint64_t(i) : header.bytes / word_bytes - uint64_t(words() - i);
  }
};

} // namespace blockwise::detail
