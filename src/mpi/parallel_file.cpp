#include "mpi/parallel_file.hpp"

#include "io/file.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace blockwise::detail {

ParallelFile::ParallelFile(const Communicator& ranks, const std::string& path, std::string name,
                           bool writes)
    : m_ranks(ranks), m_action((writes ? "cannot write " : "cannot read ") + std::move(name)) {
  // MPI may hang if only some ranks can open the file, and it would not say why.
  ranks.together([&] {
    try {
      const InputFile visible(path);
    } catch (const Error& error) {
      if (!writes) {
        throw;
      }
      throw Error(m_action + ", since not every rank sees its folder: " + error.what());
    }
  });
  const int mode = writes ? MPI_MODE_RDWR : MPI_MODE_RDONLY;
  const int code = MPI_File_open(ranks.get(), path.c_str(), mode, MPI_INFO_NULL, &m_handle);
  ranks.together([&] { ranks.check(code, m_action); });
  MPI_File_set_errhandler(m_handle, MPI_ERRORS_RETURN);
}

ParallelFile::~ParallelFile() {
  if (m_handle != MPI_FILE_NULL) {
    MPI_File_close(&m_handle);
  }
}

std::uint64_t ParallelFile::size() const {
  MPI_Offset bytes = 0;
  m_ranks.check(MPI_File_get_size(m_handle, &bytes), m_action);
  return bytes;
}

template <class Call, class Byte>
void ParallelFile::transfer(Call call, std::uint64_t offset, std::uint64_t bytes,
                            Byte* memory) const {
  constexpr std::uint64_t most_at_once = 1 << 30;
  for (std::uint64_t done = 0; done < bytes;) {
    MPI_Status status{};
    errno = 0;
    const int code = call(m_handle, MPI_Offset(offset + done), memory + done,
                          int(std::min(bytes - done, most_at_once)), MPI_BYTE, &status);
    const int cause = errno;
    m_ranks.check(code, m_action);
    // Open MPI tells of a full disk only by the count.
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved <= 0) {
      throw Error(m_action + ": " + (cause != 0 ? std::strerror(cause) : "it ends too soon"));
    }
    done += moved;
  }
}

void ParallelFile::read(std::uint64_t offset, std::uint64_t bytes, void* target) const {
  transfer(MPI_File_read_at, offset, bytes, static_cast<char*>(target));
}

void ParallelFile::write(std::uint64_t offset, std::uint64_t bytes, const void* source) const {
  transfer(MPI_File_write_at, offset, bytes, static_cast<const char*>(source));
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
