// What a running subcommand leaves behind and shows.
#pragma once

#include "io/file.hpp"

#include <chrono>

namespace blockwise::cli {

/// An output file that also removes its temporary when the process is interrupted.
class Output : public detail::OutputFile {
public:
  explicit Output(const std::string& path);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
};

/// A percentage on standard error, if that is a terminal and the job is long. Erases itself.
class Progress {
public:
  explicit Progress(const char* label) : m_label(label) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(double fraction);

private:
  const char* m_label;
  std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
  bool m_shown = false;
};

} // namespace blockwise::cli
