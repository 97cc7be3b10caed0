// What a checkpoint needs of MPI. None of it depends on the value type or the execution space.
#pragma once

#include "compress/format/container.hpp"
#include "mpi/parallel_file.hpp"

#include <memory>

namespace blockwise::detail {

/// A box in host memory. The record's offset counts from `stream`.
struct CodedBox {
  BoxRecord record;
  std::unique_ptr<uint8_t[]> stream;
};

// All of these are collective.

ValueRange merge_over(const Communicator& ranks, ValueRange range);

/// Throws unless the boxes of all ranks cover the header's extents once.
StreamInfo write_boxes(const Communicator& ranks, const std::string& path, Header header,
                       const std::vector<CodedBox>& boxes);

Container read_frame(const char* function, const Communicator& ranks, const ParallelFile& file);

} // namespace blockwise::detail
