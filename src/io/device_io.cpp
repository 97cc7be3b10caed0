// Pieces take turns in two pinned buffers, so that the file and the device work at the same time.
#include "io/device_io.hpp"

#include "backend/pinned_space.hpp"
#include "io/convert.hpp"
#include "io/pieces.hpp"

#include <blockwise/detail/backend/divisor.hpp>

namespace blockwise::detail::device {

/// Copies between a dense piece and its cells in a strided array, whose type may be wider.
struct Rearrange {
  const void* source;
  void* target;
  DType source_type;
  DType target_type;
  bool to_strided;
  Divisor extents[highest_view_rank];
  int64_t strides[highest_view_rank];

  KOKKOS_FUNCTION void operator()(int cell) const {
    auto rest = uint32_t(cell);
    int64_t offset = 0;
    BLOCKWISE_UNROLL
    for (int i = 0; i < highest_view_rank; ++i) {
      offset += extents[i].split(rest) * strides[i];
    }
    with_type(source_type, [&](auto zero) {
      store(static_cast<const decltype(zero)*>(source)[to_strided ? cell : offset],
            to_strided ? offset : cell);
    });
  }

  template <class From> KOKKOS_FUNCTION void store(From value, int64_t cell) const {
    with_type(target_type, [&](auto zero) {
      using To = decltype(zero);
      if constexpr (sizeof(From) <= sizeof(To) && (has_parts<To> || !has_parts<From>)) {
        static_cast<To*>(target)[cell] = widened<To>(value);
      }
    });
  }
};

class Ferry {
public:
  /// Writes to the array only in `send`.
  Ferry(const DeviceSpace& exec, const TypedArray<void>& array, const StoredArray& stored)
      : m_exec(exec), m_array(array), m_order(stored.info.order),
        m_type(type_in_memory(stored.info.type)),
        m_pieces(pieces_of(array.shape, bytes_of(m_type), stored)),
        m_bytes(m_pieces.largest().span() * bytes_of(m_type)),
        m_host(
            Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("blockwise::io::pinned")),
            m_bytes * min<int64_t>(count(), 2)) {}

  [[nodiscard]] int64_t count() const { return m_pieces.count(); }
  [[nodiscard]] PerAxis origin(int64_t number) const { return m_pieces[number].origin; }
  [[nodiscard]] TypedArray<void> on_host(int64_t number) const {
    return {m_host.data() + number % 2 * m_bytes, m_type, m_pieces[number].shape};
  }

  void send(int64_t number) { start_copy(number, true); }
  void fetch(int64_t number) { start_copy(number, false); }

private:
  using DeviceBytes = Kokkos::View<char*, DeviceSpace::memory_space>;
  using HostBytes = Kokkos::View<char*, PinnedSpace>;

  /// Pinning a byte costs several times as much as reading it, so pieces are small. They are made
  /// of whole blocks, unless one is larger than a piece.
  static Pieces pieces_of(const ArrayShape& shape, int width, const StoredArray& stored) {
    const int64_t cells = clamp<int64_t>(shape.span() * width / 256, 256 << 10, 4 << 20) / width;
    const PerAxis& block = stored.block;
    return {shape, stored.info.order, cells,
            block[0] * block[1] * block[2] <= cells ? block : single_cell};
  }

  void start_copy(int64_t number, bool to_device) {
    const Piece piece = m_pieces[number];
    const TypedArray<void> cells = box_of(m_array, piece.origin, piece.shape);
    bool direct = cells.type == m_type;
    for (int axis = 0; axis < piece.shape.rank; ++axis) {
      direct &=
          piece.shape.extents[axis] == 1 || piece.shape.strides[axis] == cells.shape.strides[axis];
    }
    if (!direct && m_dense.size() == 0) {
      m_dense = DeviceBytes(Kokkos::view_alloc(m_exec, Kokkos::WithoutInitializing,
                                               std::string("blockwise::io::piece")),
                            m_bytes);
    }
    const std::size_t bytes = piece.shape.span() * bytes_of(m_type);
    const DeviceBytes there(direct ? static_cast<char*>(cells.data) : m_dense.data(), bytes);
    const HostBytes here(static_cast<char*>(on_host(number).data), bytes);
    if (to_device) {
      Kokkos::deep_copy(m_exec, there, here);
    }
    if (!direct) {
      rearrange(cells, int(piece.shape.span()), to_device);
    }
    if (!to_device) {
      Kokkos::deep_copy(m_exec, here, there);
    }
  }

  void rearrange(const TypedArray<void>& cells, int count, bool to_strided) const {
    const TypedArray<void> dense{m_dense.data(), m_type, {}};
    const TypedArray<void>& source = to_strided ? dense : cells;
    const TypedArray<void>& target = to_strided ? cells : dense;
    Rearrange kernel{source.data, target.data, source.type, target.type, to_strided, {}, {}};
    for (int i = 0; i < highest_view_rank; ++i) {
      const bool used = i < cells.shape.rank;
      const int axis = axis_from_fastest(i, cells.shape.rank, m_order);
      kernel.extents[i] = Divisor(used ? uint32_t(cells.shape.extents[axis]) : 1);
      kernel.strides[i] = used ? cells.shape.strides[axis] : 0;
    }
    Kokkos::parallel_for("blockwise::io::rearrange",
                         Kokkos::RangePolicy<DeviceSpace>(m_exec, 0, count), kernel);
  }

  const DeviceSpace& m_exec;
  TypedArray<void> m_array;
  Order m_order;
  DType m_type; ///< of the pieces, which only the device widens
  Pieces m_pieces;
  int64_t m_bytes;
  HostBytes m_host;
  DeviceBytes m_dense;
};

/// Fences after `work`, also if the file fails, since the buffers must outlive the copies.
template <class Work> void fence_after(const DeviceSpace& exec, const Work& work) {
  try {
    work();
  } catch (...) {
    exec.fence();
    throw;
  }
  exec.fence();
}

template <class Exec>
void read_box(const Exec& exec, const OpenArray& open, const PerAxis& origin,
              const TypedArray<void>& box) {
  Ferry ferry(exec, box, open.stored);
  fence_after(exec, [&] {
    for (int64_t number = 0; number < ferry.count(); ++number) {
      detail::read_box(open, shifted(origin, ferry.origin(number)), ferry.on_host(number));
      exec.fence();
      ferry.send(number);
    }
  });
}

template <class Exec>
void write_array(const Exec& exec, const OutputFile& file, const StoredArray& stored,
                 const TypedArray<const void>& array) {
  Ferry ferry(exec, {const_cast<void*>(array.data), array.type, array.shape}, stored);
  fence_after(exec, [&] {
    for (int64_t number = -1; number < ferry.count(); ++number) {
      exec.fence();
      if (number + 1 < ferry.count()) {
        ferry.fetch(number + 1);
      }
      if (number >= 0) {
        const TypedArray<void> piece = ferry.on_host(number);
        write_box(file, stored, ferry.origin(number), {piece.data, piece.type, piece.shape});
      }
    }
  });
}

template void read_box(const DeviceSpace&, const OpenArray&, const PerAxis&,
                       const TypedArray<void>&);
template void write_array(const DeviceSpace&, const OutputFile&, const StoredArray&,
                          const TypedArray<const void>&);

} // namespace blockwise::detail::device
