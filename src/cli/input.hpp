// A file of any format that the command reads.
#pragma once

#include "io/convert.hpp"
#include "io/stored_array.hpp"

#include <blockwise/stream.hpp>

namespace blockwise::detail {
struct Container;
}

namespace blockwise::cli {

class Input {
public:
  /// The format follows from the file's start. One without a header holds `raw`.
  Input(const std::string& path, const std::optional<ArrayInfo>& raw);

  [[nodiscard]] const std::string& path() const { return m_file.path(); }
  [[nodiscard]] std::uint64_t bytes() const { return m_file.size(); }
  [[nodiscard]] const char* format() const;
  [[nodiscard]] const ArrayInfo& info() const { return m_info; }
  [[nodiscard]] std::optional<StreamInfo> stream_info() const;

  /// The type to read its values as.
  [[nodiscard]] DType type() const { return detail::type_in_memory(m_info.type); }

  /// Throws unless the rank lies from `least` to `most`.
  void require_rank(int least, int most) const;
  /// Throws unless the values are float32 or float64.
  void require_field() const;
  /// Throws if `output` is this very file.
  void protect_from(const std::string& output) const;

  /// Kokkos must be running.
  void read(const detail::PerAxis& origin, const detail::TypedArray<void>& box) const;

private:
  detail::InputFile m_file;
  ArrayInfo m_info;
  std::optional<ArrayFile> m_array;
  std::shared_ptr<const detail::Container> m_stream;
};

} // namespace blockwise::cli
