// Files with errors that name the path and the cause.
#pragma once

#include <cstdint>
#include <string>

namespace blockwise::detail {

class InputFile {
public:
  explicit InputFile(std::string path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return m_path; }
  [[nodiscard]] std::uint64_t size() const { return m_size; } ///< when it was opened

  void read(std::uint64_t offset, std::uint64_t bytes, void* target) const;

protected:
  InputFile(std::string path, int flags, const char* action);
  [[nodiscard]] int descriptor() const { return m_descriptor; }

private:
  friend class MappedBytes;
  std::string m_path;
  int m_descriptor;
  std::uint64_t m_size = 0;
};

/// A file that is changed in place, by one owner at a time.
class UpdatedFile : public InputFile {
public:
  /// A new file never replaces another.
  UpdatedFile(std::string path, bool is_new);

  void write(std::uint64_t offset, std::uint64_t bytes, const void* source) const;
  void cut(std::uint64_t size) const;
  /// Gives the space of these bytes back, if the file system can.
  void discard(std::uint64_t offset, std::uint64_t bytes) const;
  /// The name too.
  void sync() const;
  void remove_name() const;
};

/// A part of a file, in memory for as long as this object lives. Only the pages that are used get
/// read.
class MappedBytes {
public:
  MappedBytes(const InputFile& file, std::uint64_t offset, std::uint64_t bytes);
  ~MappedBytes();
  MappedBytes(const MappedBytes&) = delete;
  MappedBytes& operator=(const MappedBytes&) = delete;

  [[nodiscard]] const std::uint8_t* data() const {
    return static_cast<const std::uint8_t*>(m_pages) + m_lead;
  }

private:
  std::uint64_t m_lead; ///< bytes before the part, in its first page
  std::uint64_t m_length;
  void* m_pages;
};

/// Written under a temporary name beside its place, so it appears whole, at `commit`, or not at
/// all.
class OutputFile {
public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::string& temporary_path() const { return m_temporary; }

  void write(std::uint64_t offset, std::uint64_t bytes, const void* source) const;
  void commit();
  /// After `commit`: makes the name outlast a power cut too.
  void sync_name() const;

private:
  std::string m_path;
  std::string m_target; ///< the path with its links followed
  std::string m_temporary;
  int m_descriptor = -1;
};

} // namespace blockwise::detail
