#include <blockwise/detail/io/npy.hpp>

#include <blockwise/error.hpp>

#include <algorithm>
#include <charconv>
#include <functional>
#include <numeric>
#include <string_view>

namespace blockwise::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint32_t longest_header = 1 << 20;

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw Error(path + " " + cause);
}

/// Reads the Python dictionary literal of a header.
class HeaderParser {
public:
  HeaderParser(const std::string& path, std::string_view text) : m_path(path), m_rest(text) {}

  /// Returns the dtype.
  std::string parse(ArrayLayout& layout) {
    std::string dtype;
    unsigned seen = 0;
    expect("{");
    while (!accept("}")) {
      const std::string key = quoted();
      expect(":");
      if (key == "descr") {
        if (accept("[")) {
          refuse(m_path, "holds a structured array, not float32 or float64");
        }
        dtype = quoted();
        seen |= 1U;
      } else if (key == "fortran_order") {
        layout.fortran_order = !accept("False") && expect("True");
        seen |= 2U;
      } else {
        check(key == "shape");
        layout.extents = tuple();
        seen |= 4U;
      }
      accept(",");
    }
    check(seen == 7);
    return dtype;
  }

private:
  void check(bool condition) const {
    if (!condition) {
      refuse(m_path, "has a malformed .npy header");
    }
  }

  void skip_space() {
    m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" \t\r\n"), m_rest.size()));
  }

  bool accept(std::string_view token) {
    skip_space();
    const bool found = m_rest.substr(0, token.size()) == token;
    m_rest.remove_prefix(found ? token.size() : 0);
    return found;
  }

  bool expect(std::string_view token) {
    check(accept(token));
    return true;
  }

  std::string quoted() {
    const char quote = !accept("\"") && expect("'") ? '\'' : '"';
    const std::size_t end = m_rest.find(quote);
    check(end < 64);
    std::string text(m_rest.substr(0, end));
    m_rest.remove_prefix(end + 1);
    return text;
  }

  std::vector<std::int64_t> tuple() {
    std::vector<std::int64_t> values;
    expect("(");
    while (!accept(")")) {
      std::int64_t value = 0;
      const auto [end, error] =
          std::from_chars(m_rest.data(), m_rest.data() + m_rest.size(), value);
      check(error == std::errc() && value >= 0);
      m_rest.remove_prefix(end - m_rest.data());
      values.push_back(value);
      accept("L"); // as Python 2 wrote long integers
      accept(",");
    }
    return values;
  }

  const std::string& m_path;
  std::string_view m_rest;
};

/// Whether `available` values are enough, without overflow.
bool holds(std::int64_t available, const std::vector<std::int64_t>& extents) {
  const bool empty = std::count(extents.begin(), extents.end(), 0) > 0;
  return empty || std::accumulate(extents.begin(), extents.end(), available, std::divides<>()) > 0;
}

} // namespace

std::int64_t ArrayLayout::size() const {
  return std::int64_t(
      std::accumulate(extents.begin(), extents.end(), std::uint64_t(1), std::multiplies<>()));
}

bool NpyReader::recognises(const InputFile& file) {
  std::string start(std::min<std::uint64_t>(magic.size(), file.size()), '\0');
  file.read(0, start.size(), start.data());
  return start == magic;
}

NpyReader::NpyReader(std::string path) : m_file(std::move(path)) {
  const std::string& name = m_file.path();
  if (!recognises(m_file)) {
    refuse(name, "is not a .npy file");
  }
  std::uint8_t major = 0;
  m_file.read(magic.size(), 1, &major);
  if (major < 1 || major > 3) {
    refuse(name, "has .npy version " + std::to_string(major) + "; versions 1 to 3 can be read");
  }
  const int length_bytes = major == 1 ? 2 : 4;
  std::uint32_t length = 0;
  m_file.read(8, length_bytes, &length);
  if (length > longest_header) {
    refuse(name, "has a .npy header of over 1 MiB");
  }
  std::string text(length, '\0');
  m_file.read(8 + length_bytes, length, text.data());
  m_data_offset = 8 + length_bytes + length;

  const std::string dtype = HeaderParser(name, text).parse(m_layout);
  const std::string kind = dtype.substr(std::min(dtype.find_first_not_of("<>="), dtype.size()));
  if (kind != "f4" && kind != "f8") {
    refuse(name, "holds dtype '" + dtype + "', not float32 or float64");
  }
  m_layout.value_bytes = kind == "f4" ? 4 : 8;
  m_big_endian = dtype[0] == '>';
  if (m_layout.extents.empty() || m_layout.extents.size() > 3) {
    refuse(name,
           "has " + std::to_string(m_layout.extents.size()) + " dimensions; a field has 1 to 3");
  }
  const auto available = std::int64_t((m_file.size() - m_data_offset) / m_layout.value_bytes);
  if (!holds(available, m_layout.extents)) {
    refuse(name, "is cut short: its shape needs more than the " + std::to_string(available) +
                     " values that it holds");
  }
  // numpy.save can append further arrays to an open file, and they must not be dropped unnoticed.
  if (const auto excess = m_file.size() - m_data_offset - m_layout.size() * m_layout.value_bytes) {
    refuse(name,
           "has " + std::to_string(excess) + " bytes after its array; save one array to a file");
  }
}

void NpyReader::read(std::int64_t first, std::int64_t count, void* target) const {
  const int width = m_layout.value_bytes;
  m_file.read(m_data_offset + first * width, count * width, target);
  auto* bytes = static_cast<char*>(target);
  for (std::int64_t i = 0; m_big_endian && i < count; ++i) {
    std::reverse(bytes + i * width, bytes + (i + 1) * width);
  }
}

std::string npy_header(const ArrayLayout& layout) {
  std::string text = "{'descr': '<f" + std::to_string(layout.value_bytes) +
                     "', 'fortran_order': " + (layout.fortran_order ? "True" : "False") +
                     ", 'shape': (";
  for (const std::int64_t extent : layout.extents) {
    text += std::to_string(extent) + ", ";
  }
  text += "), }";
  constexpr std::size_t prefix = 10;
  text.append(63 - (prefix + text.size()) % 64, ' ') += '\n';
  return std::string(magic) + '\1' + '\0' + char(text.size() % 256) + char(text.size() / 256) +
         text;
}

} // namespace blockwise::detail
