// Reading and assembling streams of any number of boxes, on the host.
#pragma once

#include "compress/format/frame.hpp"

#include <blockwise/stream.hpp>

#include <functional>
#include <vector>

namespace blockwise::detail {

/// Copies `bytes` bytes at `offset` of a stream, wherever that lies, to host memory.
using Fetch = std::function<void(uint64_t offset, uint64_t bytes, void* target)>;
/// Writes `bytes` bytes at `offset` of a new stream.
using Put = std::function<void(uint64_t offset, uint64_t bytes, const void* source)>;

struct Container {
  Header header{};
  std::vector<BoxRecord> records;

  /// Throws, in the name of `function`, unless header and directory are whole and consistent.
  static Container read(const char* function, uint64_t available, const Fetch& fetch);
  static Container read(const char* function, uint64_t available, const uint8_t* stream);

  [[nodiscard]] StreamInfo info() const;
};

/// Whether boxes that lie within the field cover each of its cells once.
bool covers_once(const Header& header, const std::vector<BoxRecord>& records);

/// Writes the directory at `end`, after the boxes, and then the header. Returns the stream's size.
uint64_t write_frame(Header header, const std::vector<BoxRecord>& records, uint64_t end,
                     const Put& put);

/// Joins the streams of the parts of a field into one, without coding anything again. The parts
/// must have one accuracy, and together cover the field once.
class ContainerWriter {
public:
  ContainerWriter(const std::vector<int64_t>& extents, bool first_index_fastest, Put put);

  /// `axes` are those of the field that the part's own axes stand for.
  void add(const std::vector<int64_t>& origin, const uint8_t* part, uint64_t bytes,
           const std::vector<int>& axes = {0, 1, 2});

  /// Writes the directory and the header, and returns the stream's size.
  uint64_t finish() { return write_frame(m_header, m_records, m_end, m_put); }

private:
  Header m_header{};
  std::vector<BoxRecord> m_records;
  uint64_t m_end;
  Put m_put;
};

} // namespace blockwise::detail
