#include "dtype/dtype.hpp"
#include "io/stored_array.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>

namespace blockwise::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw Error(path + " " + cause);
}

/// Reads the Python dictionary literal of a header.
class HeaderParser {
public:
  HeaderParser(const std::string& path, std::string_view text) : m_path(path), m_rest(text) {}

  /// Returns the dtype.
  std::string parse(ArrayInfo& info) {
    std::string dtype;
    unsigned seen = 0;
    expect("{");
    while (!accept("}")) {
      const std::string key = quoted();
      expect(":");
      if (key == "descr") {
        if (accept("[")) {
          refuse(m_path, "holds a structured array; save each of its fields to a file");
        }
        dtype = quoted();
        seen |= 1U;
      } else if (key == "fortran_order") {
        info.order = !accept("False") && expect("True") ? Order::fortran : Order::c;
        seen |= 2U;
      } else {
        check(key == "shape");
        info.extents = tuple();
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
    const bool found = m_rest.starts_with(token);
    m_rest.remove_prefix(found ? token.size() : 0);
    return found;
  }

  bool expect(std::string_view token) {
    check(accept(token));
    return true;
  }

  std::string quoted() {
    accept("u"); // as Python 2 wrote Unicode strings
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

/// As many of them as the file has.
std::string first_bytes(const InputFile& file, std::uint64_t count) {
  std::string start(std::min(count, file.size()), '\0');
  file.read(0, start.size(), start.data());
  return start;
}

std::string code_of(DType type) { return facts_of(type).kind + std::to_string(bytes_of(type)); }

} // namespace

bool is_npy(const InputFile& file) { return first_bytes(file, magic.size()) == magic; }
bool is_npz(const InputFile& file) { return first_bytes(file, 4) == "PK\3\4"; }

bool parse_type_string(const std::string& text, ArrayInfo& info) {
  const std::string code = text.substr(text.find_first_of("<>=|") == 0 ? 1 : 0);
  for (std::size_t i = 0; i < std::size(dtype_facts); ++i) {
    if (code == code_of(DType(i)) || text == name_of(DType(i))) {
      info.type = DType(i);
      info.big_endian = text[0] == '>';
      return true;
    }
  }
  return false;
}

StoredArray read_npy_header(const InputFile& file) {
  const std::string& name = file.path();
  constexpr std::size_t longest_prefix = 12;
  const std::string prefix = first_bytes(file, longest_prefix);
  if (!prefix.starts_with(magic)) {
    refuse(name, is_npz(file) ? "is a .npz archive; unzip it, and give one of its .npy files"
                              : "is not a .npy file");
  }
  if (prefix.size() < longest_prefix) {
    refuse(name, "is cut short: it ends within its header");
  }
  const auto major = std::uint8_t(prefix[magic.size()]);
  if (major < 1 || major > 3) {
    refuse(name, "has .npy version " + std::to_string(major) + "; versions 1 to 3 can be read");
  }
  const std::uint64_t length_bytes = major == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &prefix[8], length_bytes);
  StoredArray stored{{}, FileKind::npy, 8 + length_bytes + length};
  if (stored.offset > file.size()) {
    refuse(name, "is cut short: its " + std::to_string(file.size()) +
                     " bytes end within a header of " + std::to_string(stored.offset));
  }
  constexpr std::uint32_t longest_header = 1 << 20;
  if (length > longest_header) {
    refuse(name, "has a header of " + std::to_string(length) + " bytes; the limit is 1 MiB");
  }
  std::string text(length, '\0');
  file.read(8 + length_bytes, length, text.data());

  const std::string type = HeaderParser(name, text).parse(stored.info);
  constexpr std::size_t most_dimensions = 64; // as in NumPy
  if (stored.info.extents.size() > most_dimensions) {
    refuse(name,
           "has " + std::to_string(stored.info.extents.size()) + " dimensions; the limit is 64");
  }
  if (!parse_type_string(type, stored.info)) {
    refuse(name, type.starts_with("|O")
                     ? "holds Python objects, not numbers"
                     : "holds dtype '" + type +
                           "', not bool, integers, or floats or complex numbers of up to 64 bits "
                           "a part");
  }
  return stored;
}

std::string npy_header(const ArrayInfo& info) {
  std::string text =
      std::string("{'descr': '") + (bytes_of(info.type) == 1 ? '|' : '<') + code_of(info.type) +
      "', 'fortran_order': " + (info.order == Order::fortran ? "True" : "False") + ", 'shape': (";
  for (const std::int64_t extent : info.extents) {
    text += std::to_string(extent) + ", ";
  }
  text += "), }";
  constexpr std::size_t prefix = 10;
  text.append(63 - (prefix + text.size()) % 64, ' ') += '\n';
  return std::string(magic) + '\1' + '\0' + char(text.size() % 256) + char(text.size() / 256) +
         text;
}

} // namespace blockwise::detail
