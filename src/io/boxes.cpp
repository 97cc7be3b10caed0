// Boxes move straight between file and memory where both hold long rows of the same bytes, and
// otherwise through a buffer that stays in cache.
#include "io/convert.hpp"
#include "io/mappings.hpp"

#include <algorithm>
#include <utility>

namespace blockwise::detail {
namespace {

constexpr int64_t buffer_bytes = 4 << 20;
/// What a system call costs, in bytes that could be copied instead.
constexpr int64_t bytes_worth_a_call = 4096;

/// `in_file(cell, count, bytes)` moves consecutive values of the file. `in_memory(rows, buffer,
/// first_cell)` moves the rows' cells, whose source side is the buffer.
template <class InFile, class InMemory> class Mover {
public:
  Mover(bool reads, DType type, InFile in_file, InMemory in_memory)
      : m_reads(reads), m_bytes(bytes_of(type)), m_in_file(in_file), m_in_memory(in_memory) {}

  /// `memory` is null if its values differ from the file's in type or byte order.
  template <class Byte> void move(const Mapping& mapping, Byte* memory) {
    const Rows rows = mapping.rows(0, [&](int i) { return mapping.axes[i].step; });
    const Axis row = rows.row();
    if (memory == nullptr || row.step.cell != 1 || row.step.source != 1 ||
        (rows.outer_axes() > 0 && row.extent * m_bytes < 8 * bytes_worth_a_call)) {
      return move_buffered(mapping);
    }
    Rows::Cursor start(rows);
    do {
      m_in_file(mapping.start.source + start->source, row.extent,
                memory + (mapping.start.cell + start->cell) * m_bytes);
    } while (start.next());
  }

private:
  /// Where the cells lie in the buffer. One call moves the `inner` axes, with their gaps.
  struct Packing {
    int inner = 0;
    int64_t call_cells = 1;
    int64_t cells = 1;
    PerAxis steps{};
  };

  [[nodiscard]] Packing pack(const Mapping& mapping) const {
    const int64_t widest_gap = m_reads ? bytes_worth_a_call / m_bytes : 0;
    Packing packing;
    for (int i = 0; i < mapping.rank; ++i) {
      const Axis& axis = mapping.axes[i];
      const bool inner = packing.inner == i && axis.step.source - packing.cells <= widest_gap;
      // The padding keeps calls of a power of two from sharing their sets in the cache.
      const int64_t padding = packing.inner == i && packing.cells >= 256 ? 16 : 0;
      packing.steps[i] = inner ? axis.step.source : packing.cells + padding;
      packing.cells += (axis.extent - 1) * packing.steps[i];
      if (inner) {
        ++packing.inner;
        packing.call_cells = packing.cells;
      }
    }
    return packing;
  }

  /// The slowest in the file; but the fastest in memory keeps a few cache lines while it can.
  [[nodiscard]] int axis_to_halve(const Mapping& mapping) const {
    const auto* nearest =
        std::min_element(mapping.axes.data(), mapping.axes.data() + mapping.rank,
                         [](const Axis& a, const Axis& b) { return a.step.cell < b.step.cell; });
    int axis = mapping.rank - 1;
    while (axis > 0 && (mapping.axes[axis].extent == 1 ||
                        (&mapping.axes[axis] == nearest && nearest->extent * m_bytes <= 512))) {
      --axis;
    }
    return axis;
  }

  void move_buffered(Mapping mapping) {
    const Packing packing = pack(mapping);
    if (packing.cells * m_bytes > buffer_bytes) {
      Axis& axis = mapping.axes[axis_to_halve(mapping)];
      const int64_t rest = axis.extent / 2;
      axis.extent -= rest;
      move_buffered(mapping);
      mapping.start.advance(axis.step, std::exchange(axis.extent, rest));
      return move_buffered(mapping);
    }
    m_buffer.resize(max<std::size_t>(m_buffer.size(), packing.cells * m_bytes));
    const auto move_in_file = [&] {
      const Rows calls = mapping.rows(packing.inner, [&](int i) {
        return Offsets{packing.steps[i], mapping.axes[i].step.source};
      });
      Rows::Cursor start(calls);
      do {
        for (int64_t i = 0; i < calls.row().extent; ++i) {
          m_in_file(mapping.start.source + start->source + i * calls.row().step.source,
                    packing.call_cells,
                    m_buffer.data() + (start->cell + i * calls.row().step.cell) * m_bytes);
        }
      } while (start.next());
    };
    if (m_reads) {
      move_in_file();
    }
    const Rows cells = mapping.rows(
        0, [&](int i) { return Offsets{mapping.axes[i].step.cell, packing.steps[i]}; });
    m_in_memory(cells.in_source_order(), m_buffer.data(), mapping.start.cell);
    if (!m_reads) {
      move_in_file();
    }
  }

  bool m_reads;
  int64_t m_bytes;
  InFile m_in_file;
  InMemory m_in_memory;
  std::vector<char> m_buffer;
};

} // namespace

void read_box(const OpenArray& open, const PerAxis& origin, const TypedArray<void>& box) {
  const StoredArray& stored = open.stored;
  const DType type = stored.info.type;
  auto* memory = static_cast<char*>(box.data);
  Mover mover(
      true, type,
      [&](int64_t cell, int64_t count, char* bytes) {
        open.file.read(stored.offset + cell * bytes_of(type), count * bytes_of(type), bytes);
        if (stored.info.big_endian) {
          swap_bytes(type, bytes, count);
        }
      },
      [&](const Rows& rows, const char* buffer, int64_t cell) {
        widen_rows(rows, type, buffer, box.type, memory + cell * bytes_of(box.type));
      });
  const bool same_bytes = type == box.type && type != DType::boolean && !stored.info.big_endian;
  for (const Mapping& mapping : mappings_of(stored, origin, box.shape)) {
    mover.move(mapping, same_bytes ? memory : nullptr);
  }
}

void write_box(const OutputFile& file, const StoredArray& stored, const PerAxis& origin,
               const TypedArray<const void>& box) {
  const int64_t width = bytes_of(box.type);
  const auto* memory = static_cast<const char*>(box.data);
  Mover mover(
      false, box.type,
      [&](int64_t cell, int64_t count, const char* bytes) {
        file.write(stored.offset + cell * width, count * width, bytes);
      },
      [&](const Rows& rows, char* buffer, int64_t cell) {
        pack_rows(rows, box.type, memory + cell * width, buffer);
      });
  for (const Mapping& mapping : mappings_of(stored, origin, box.shape)) {
    mover.move(mapping, memory);
  }
}

} // namespace blockwise::detail
