/// Array files that are open for reading. Opening reads the header alone, and throws unless the
/// file holds exactly the values that it promises.
#pragma once

#include <blockwise/dtype.hpp>

#include <memory>
#include <string>
#include <vector>

namespace blockwise {

/// Which index runs fastest in a file: the last, or the first.
enum class Order : std::uint8_t { c, fortran };

struct ArrayInfo {
  DType type = DType::float32;
  std::vector<std::int64_t> extents;
  Order order = Order::c;
  bool big_endian = false;

  [[nodiscard]] std::int64_t size() const;
};

namespace detail {
struct OpenArray;
}

/// Copies share the open file, and any number of threads may read it at once.
class ArrayFile {
public:
  explicit ArrayFile(std::shared_ptr<const detail::OpenArray> open) : m_open(std::move(open)) {}

  [[nodiscard]] const ArrayInfo& info() const;
  [[nodiscard]] const std::string& path() const;
  [[nodiscard]] const detail::OpenArray& contents() const { return *m_open; }

private:
  std::shared_ptr<const detail::OpenArray> m_open;
};

/// NumPy's format, in versions 1 to 3.
[[nodiscard]] ArrayFile open_npy(const std::string& path);

/// Values and nothing else.
[[nodiscard]] ArrayFile open_raw(const std::string& path, const ArrayInfo& info);

/// The blocks of float32 that cuda-compress reads and writes, as one array indexed (z, y, x).
[[nodiscard]] ArrayFile open_volume(const std::string& path);

} // namespace blockwise
