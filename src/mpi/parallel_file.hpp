#pragma once

#include <blockwise/detail/mpi/communicator.hpp>

#include <dirent.h>

#include <cstdint>
#include <cstdio>
#include <memory>

namespace blockwise::detail {

/// An existing file that all ranks write through MPI-IO. Writes are independent, since a collective
/// one that fails on some ranks can leave the others waiting.
class ParallelFile {
public:
  /// Collective, like the destructor. Messages speak of `name`.
  ParallelFile(const Communicator& ranks, const std::string& path, const std::string& name);
  ~ParallelFile();
  ParallelFile(const ParallelFile&) = delete;
  ParallelFile& operator=(const ParallelFile&) = delete;

  void write(std::uint64_t offset, std::uint64_t bytes, const void* source) const;

  /// Collective. What was written is on the disk when this returns.
  void sync_and_close();

private:
  const Communicator& m_ranks;
  std::string m_action;
  std::unique_ptr<DIR, int (*)(DIR*)> m_folder{nullptr, closedir};
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_direct{nullptr, std::fclose};
  MPI_File m_handle = MPI_FILE_NULL;
};

} // namespace blockwise::detail
