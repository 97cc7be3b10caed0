#include "mpi/parallel_file.hpp"

#include <blockwise/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

namespace blockwise::detail {

ParallelFile::ParallelFile(const Communicator& ranks, const std::string& path,
                           const std::string& name)
    : m_ranks(ranks), m_action("cannot write " + name) {
  std::string route = path;
  ranks.together([&] {
    // Open MPI 4 overruns a buffer with a long path, and ROMIO takes a colon for a prefix.
    if (const std::filesystem::path parts(path);
        path.size() > 200 || path.find(':') != std::string::npos) {
      m_folder.reset(opendir(parts.parent_path().c_str()));
      if (m_folder) {
        route = std::filesystem::path("/proc/self/fd") / std::to_string(dirfd(m_folder.get())) /
                parts.filename();
      }
    }
    // MPI may hang if only some ranks can open the file, and it would not say why.
    if (const int descriptor = ::open(route.c_str(), O_WRONLY | O_CLOEXEC); descriptor >= 0) {
      m_direct.reset(::fdopen(descriptor, "w"));
    }
    if (!m_direct) {
      throw Error(m_action + " from every rank: " + std::strerror(errno));
    }
  });
  const int code =
      MPI_File_open(ranks.get(), route.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &m_handle);
  ranks.together([&] { ranks.check(code, m_action); });
  MPI_File_set_errhandler(m_handle, MPI_ERRORS_RETURN);
}

ParallelFile::~ParallelFile() {
  if (m_handle != MPI_FILE_NULL) {
    MPI_File_close(&m_handle);
  }
}

void ParallelFile::write(std::uint64_t offset, std::uint64_t bytes, const void* source) const {
  constexpr std::uint64_t most_at_once = 1 << 30;
  for (std::uint64_t done = 0; done < bytes;) {
    MPI_Status status{};
    errno = 0;
    const int code = MPI_File_write_at(
        m_handle, MPI_Offset(offset) + MPI_Offset(done), static_cast<const char*>(source) + done,
        int(std::min(bytes - done, most_at_once)), MPI_BYTE, &status);
    const int cause = errno;
    m_ranks.check(code, m_action);
    // Open MPI tells of a full disk only by the count.
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved <= 0) {
      throw Error(m_action + ": " + std::strerror(cause != 0 ? cause : EIO));
    }
    done += moved;
  }
#if defined(SYNC_FILE_RANGE_WRITE)
  // MPI-IO has no call that starts the disk without waiting for it. An error shows in the sync.
  ::sync_file_range(fileno(m_direct.get()), off_t(offset), off_t(bytes), SYNC_FILE_RANGE_WRITE);
#endif
}

void ParallelFile::sync_and_close() {
  const int synced = MPI_File_sync(m_handle);
  const int closed = MPI_File_close(&m_handle);
  m_handle = MPI_FILE_NULL;
  m_ranks.together([&] {
    m_ranks.check(synced, m_action);
    m_ranks.check(closed, m_action);
  });
}

} // namespace blockwise::detail
