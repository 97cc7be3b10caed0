#include "io/file.hpp"

#include <blockwise/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <tuple>
#include <utility>

namespace blockwise::detail {
namespace {

[[noreturn]] void fail_on(const char* action, const std::string& path,
                          const char* cause = nullptr) {
  const std::string reason = cause != nullptr ? cause : std::strerror(errno);
  throw Error(std::string("cannot ") + action + " " + path + ": " + reason);
}

/// Repeats `transfer(done)`, which may move fewer bytes than asked, until all have moved.
template <class Transfer>
void transfer_all(const char* action, const std::string& path, std::uint64_t bytes,
                  Transfer transfer) {
  for (std::uint64_t done = 0; done < bytes;) {
    const ssize_t moved = transfer(done);
    if (moved > 0) {
      done += moved;
    } else if (moved == 0 || errno != EINTR) {
      fail_on(action, path, moved == 0 ? "it ends too soon" : nullptr);
    }
  }
}

void write_all(int descriptor, const std::string& path, std::uint64_t offset, std::uint64_t bytes,
               const void* source) {
  transfer_all("write", path, bytes, [&](std::uint64_t done) {
    return ::pwrite(descriptor, static_cast<const char*>(source) + done, bytes - done,
                    off_t(offset + done));
  });
}

/// Some file systems cannot, and a folder need not be readable.
void sync_folder_of(const std::filesystem::path& file) {
  const int folder =
      ::open(file.has_parent_path() ? file.parent_path().c_str() : ".", O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    ::fsync(folder);
    ::close(folder);
  }
}

/// Also a link to a file that does not exist yet.
std::filesystem::path with_links_followed(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;
  try {
    fs::path target = fs::absolute(path);
    for (int links = 0; fs::is_symlink(target); ++links) {
      if (links == most_links) {
        fail_on("write", path, std::strerror(ELOOP));
      }
      target = target.parent_path() / fs::read_symlink(target);
    }
    return target;
  } catch (const fs::filesystem_error& error) {
    fail_on("write", path, error.code().message().c_str());
  }
}

} // namespace

InputFile::InputFile(std::string path) : InputFile(std::move(path), O_RDONLY, "read") {}

// O_NONBLOCK keeps a pipe without a writer from hanging the open.
InputFile::InputFile(std::string path, int flags, const char* action)
    : m_path(std::move(path)),
      m_descriptor(::open(m_path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (m_descriptor < 0) {
    fail_on(action, m_path);
  }
  struct stat status{};
  if (::fstat(m_descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(m_descriptor);
    fail_on(action, m_path, "it is not a regular file");
  }
  m_size = status.st_size;
}

InputFile::~InputFile() { ::close(m_descriptor); }

void InputFile::read(std::uint64_t offset, std::uint64_t bytes, void* target) const {
  transfer_all("read", m_path, bytes, [&](std::uint64_t done) {
    return ::pread(m_descriptor, static_cast<char*>(target) + done, bytes - done,
                   off_t(offset + done));
  });
}

UpdatedFile::UpdatedFile(std::string path, bool is_new)
    : InputFile(std::move(path), O_RDWR | (is_new ? O_CREAT | O_EXCL : 0),
                is_new ? "create" : "write") {
  // Some parallel file systems have no locks, which is no reason to refuse them.
  if (::flock(descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail_on("write", this->path(), "another writer has it open");
  }
}

void UpdatedFile::write(std::uint64_t offset, std::uint64_t bytes, const void* source) const {
  write_all(descriptor(), path(), offset, bytes, source);
}

void UpdatedFile::cut(std::uint64_t size) const {
  if (::ftruncate(descriptor(), off_t(size)) != 0) {
    fail_on("write", path());
  }
}

void UpdatedFile::discard([[maybe_unused]] std::uint64_t offset,
                          [[maybe_unused]] std::uint64_t bytes) const {
#if defined(FALLOC_FL_PUNCH_HOLE)
  std::ignore = ::fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(offset),
                            off_t(bytes));
#endif
}

void UpdatedFile::sync() const {
  if (::fsync(descriptor()) != 0) {
    fail_on("write", path());
  }
  sync_folder_of(path());
}

void UpdatedFile::remove_name() const { ::unlink(path().c_str()); }

MappedBytes::MappedBytes(const InputFile& file, std::uint64_t offset, std::uint64_t bytes)
    : m_lead(offset % ::sysconf(_SC_PAGESIZE)), m_length(m_lead + bytes),
      m_pages(::mmap(nullptr, m_length, PROT_READ, MAP_PRIVATE, file.m_descriptor,
                     off_t(offset - m_lead))) {
  if (m_pages == MAP_FAILED) {
    fail_on("read", file.path());
  }
}

MappedBytes::~MappedBytes() { ::munmap(m_pages, m_length); }

OutputFile::OutputFile(std::string path) : m_path(std::move(path)) {
  const std::filesystem::path target = with_links_followed(m_path);
  m_target = target;
  struct stat existing{};
  const bool replaces = ::stat(m_target.c_str(), &existing) == 0;
  if (replaces && !S_ISREG(existing.st_mode)) {
    fail_on("write", m_path, "it is not a regular file");
  }
  if (replaces && ::access(m_target.c_str(), W_OK) != 0) {
    fail_on("write", m_path);
  }
  m_temporary =
      target.parent_path() / (".blockwise-" + std::to_string(std::random_device()()) + ".part");
  m_descriptor = ::open(m_temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (m_descriptor < 0) {
    fail_on("write", m_path);
  }
  if (replaces) {
    ::fchmod(m_descriptor, existing.st_mode & 0777);
  }
}

OutputFile::~OutputFile() {
  if (m_descriptor >= 0) {
    ::close(m_descriptor);
  }
  if (!m_temporary.empty()) {
    ::unlink(m_temporary.c_str());
  }
}

void OutputFile::write(std::uint64_t offset, std::uint64_t bytes, const void* source) const {
  write_all(m_descriptor, m_path, offset, bytes, source);
}

void OutputFile::commit() {
  // Some file systems report a full disk only here.
  if (::fsync(m_descriptor) != 0 || ::close(std::exchange(m_descriptor, -1)) != 0 ||
      ::rename(m_temporary.c_str(), m_target.c_str()) != 0) {
    fail_on("write", m_path);
  }
  m_temporary.clear();
}

void OutputFile::sync_name() const { sync_folder_of(m_target); }

} // namespace blockwise::detail
