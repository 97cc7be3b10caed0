#pragma once

#include <blockwise/detail/mpi/communicator.hpp>

#include <cstdint>

namespace blockwise::detail {

/// An existing file, open through MPI-IO on all ranks. Reads and writes are independent, since a
/// collective one that fails on some ranks can leave the others waiting.
class ParallelFile {
public:
  /// Collective, like the destructor. Messages speak of `name`.
  ParallelFile(const Communicator& ranks, const std::string& path, std::string name, bool writes);
  ~ParallelFile();
  ParallelFile(const ParallelFile&) = delete;
  ParallelFile& operator=(const ParallelFile&) = delete;

  [[nodiscard]] std::uint64_t size() const;
  void read(std::uint64_t offset, std::uint64_t bytes, void* target) const;
  void write(std::uint64_t offset, std::uint64_t bytes, const void* source) const;

  /// Collective. What was written is on the disk when this returns.
  void sync_and_close();

private:
  template <class Call, class Byte>
  void transfer(Call call, std::uint64_t offset, std::uint64_t bytes, Byte* memory) const;

  const Communicator& m_ranks;
  std::string m_action;
  MPI_File m_handle = MPI_FILE_NULL;
};

} // namespace blockwise::detail
