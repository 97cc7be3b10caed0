#pragma once

#include "support/arrays.hpp"

#include <blockwise/io.hpp>

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace test {

/// A new folder, for the length of a test.
class Folder {
public:
  Folder() { std::filesystem::create_directory(m_path); }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  [[nodiscard]] std::string operator/(const std::string& name) const { return m_path / name; }

  [[nodiscard]] std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(m_path / name, std::ios::binary) << bytes;
    return *this / name;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::string bytes(std::filesystem::file_size(m_path / name), '\0');
    std::ifstream(m_path / name, std::ios::binary)
        .read(bytes.data(), std::streamsize(bytes.size()));
    return bytes;
  }

  [[nodiscard]] auto files() const {
    return std::distance(std::filesystem::directory_iterator(m_path), {});
  }

private:
  std::filesystem::path m_path = std::filesystem::temp_directory_path() /
                                 ("blockwise-test-" + std::to_string(std::random_device()()));
};

/// While this lives, a write past `bytes` of any file stops there and fails, as on a full disk.
class FullDisk {
public:
  explicit FullDisk(rlim_t bytes, void (*when_full)(int) = SIG_IGN)
      : m_handler(std::signal(SIGXFSZ, when_full)) {
    getrlimit(RLIMIT_FSIZE, &m_before);
    const rlimit limit{bytes, m_before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &m_before);
    std::signal(SIGXFSZ, m_handler);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;

private:
  void (*m_handler)(int);
  rlimit m_before{};
};

template <class T> std::string bytes_in(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// The start of a .npy file with this dictionary.
inline std::string npy_start(const std::string& dictionary, int version = 1) {
  const std::string length = bytes_in(std::vector{std::uint32_t(dictionary.size())});
  return std::string("\x93NUMPY") + char(version) + '\0' + length.substr(0, version == 1 ? 2 : 4) +
         dictionary;
}

inline std::string npy_start(const std::string& type, const std::string& shape) {
  return npy_start("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}\n");
}

} // namespace test
