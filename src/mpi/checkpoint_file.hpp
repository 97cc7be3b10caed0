// What a checkpoint needs of MPI. None of it depends on the value type or the execution space.
#pragma once

#include "compress/format/container.hpp"
#include "io/file.hpp"

#include <blockwise/detail/mpi/communicator.hpp>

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

/// The file, open on each rank, and its header and directory, which one rank reads for all.
struct OpenCheckpoint {
  OpenCheckpoint(const char* function, const Communicator& ranks, const std::string& path);

  std::optional<InputFile> file;
  Container container;
};

} // namespace blockwise::detail
