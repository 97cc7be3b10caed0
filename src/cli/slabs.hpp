// Arrays pass through the command in slabs of a bounded size, which cut no block.
#pragma once

#include "cli/input.hpp"
#include "cli/output.hpp"
#include "compress/field_stack.hpp"

namespace blockwise::cli {

inline std::vector<int> coded_axes(const ArrayInfo& info) {
  return detail::coded_axes(info.extents, info.order);
}

inline detail::PerAxis block_grain(const ArrayInfo& info) {
  return detail::block_grain(info.extents, info.order);
}

struct Slab {
  detail::PerAxis origin;
  detail::TypedArray<void> values;

  [[nodiscard]] detail::TypedArray<const void> constant() const {
    return {values.data, values.type, values.shape};
  }
};

class Slabs {
public:
  /// Of an array with the extents and order of `info`, and values of `type`. Slabs of `widest`
  /// values would take about 64 MiB.
  Slabs(const ArrayInfo& info, DType type, const detail::PerAxis& grain, int widest = 0);

  [[nodiscard]] std::int64_t count() const { return m_pieces.count(); }

  /// All slabs share one buffer.
  [[nodiscard]] Slab operator[](std::int64_t number) const;

  /// Calls `visit(number)` for each slab.
  template <class Visit> void for_each(const char* label, Visit visit) const {
    Progress progress(label);
    for (std::int64_t number = 0; number < count(); ++number) {
      visit(number);
      progress.show(double(number + 1) / double(count()));
    }
  }

  /// Fills the slab from the same place of `input`.
  [[nodiscard]] Slab read(std::int64_t number, const Input& input) const {
    const Slab slab = (*this)[number];
    input.read(slab.origin, slab.values);
    return slab;
  }

private:
  DType m_type;
  detail::Pieces m_pieces;
  std::unique_ptr<char[]> m_buffer;
};

/// Calls `visit(origin, field)` for each field along `axes` that the slab is a stack of.
template <class T, class Visit>
void for_each_field(const Slab& slab, const std::vector<int>& axes, const Visit& visit) {
  const detail::ArrayRef<T> array{static_cast<T*>(slab.values.data), slab.values.shape};
  detail::for_each_field(array, axes, [&](const detail::PerAxis& origin, const auto& field) {
    visit(detail::shifted(slab.origin, origin), field);
  });
}

/// An array file that is written slab by slab.
class ArrayOutput {
public:
  ArrayOutput(const std::string& path, const detail::FileFormat& format, const ArrayInfo& info)
      : m_file(path), m_stored(start_array(m_file, format, info)) {}

  void write(const Slab& slab) const { write_box(m_file, m_stored, slab.origin, slab.constant()); }
  void commit() { m_file.commit(); }

private:
  Output m_file;
  detail::StoredArray m_stored;
};

} // namespace blockwise::cli
