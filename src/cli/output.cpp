#include "cli/output.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>

namespace blockwise::cli {
namespace {

std::atomic<const char*> unfinished_file{nullptr};

void remove_unfinished_file(int signal) {
  if (const char* path = unfinished_file) {
    ::unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

constexpr const char* erase_line = "\r\x1b[K";

} // namespace

Output::Output(const std::string& path) : OutputFile(path) {
  unfinished_file = temporary_path().c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, remove_unfinished_file) == SIG_IGN) {
      std::signal(signal, SIG_IGN); // as under nohup
    }
  }
}

Output::~Output() { unfinished_file = nullptr; }

Progress::~Progress() {
  if (m_shown) {
    std::cerr << erase_line;
  }
}

void Progress::show(double fraction) {
  constexpr std::chrono::milliseconds patience(250);
  if (::isatty(STDERR_FILENO) != 0 && std::chrono::steady_clock::now() - m_start > patience) {
    std::cerr << erase_line << m_label << ' ' << int(100 * fraction) << '%';
    m_shown = true;
  }
}

} // namespace blockwise::cli
