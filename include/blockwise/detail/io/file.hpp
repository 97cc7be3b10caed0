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
  [[nodiscard]] std::uint64_t size() const { return m_size; }

  void read(std::uint64_t offset, std::uint64_t bytes, void* target) const;

  /// The whole file, for as long as this object lives. Only the pages that are used get read.
  const std::uint8_t* map();

private:
  std::string m_path;
  int m_descriptor;
  std::uint64_t m_size = 0;
  void* m_mapping = nullptr;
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

private:
  std::string m_path;
  std::string m_target; ///< the path with its links followed
  std::string m_temporary;
  int m_descriptor = -1;
};

} // namespace blockwise::detail
