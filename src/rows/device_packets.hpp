// Contiguous rows move in aligned packets, counted from the start of a memory sector. The packets
// at the ends of a row may reach beyond it.
#pragma once

#include "rows/rows.hpp"

#include <blockwise/detail/backend/device_memory.hpp>

namespace blockwise::detail::device {

inline constexpr int sector_bytes = 32;

inline bool is_worth_packing(const Axis& row) {
  return row.step.cell == 1 && row.step.source == 1 && row.extent >= 32;
}

/// By how many cells a row starts past the start of a sector.
template <class T> BLOCKWISE_INLINE int cells_into_sector(const T* row) {
  return int(reinterpret_cast<std::uintptr_t>(row) % sector_bytes / sizeof(T));
}

/// The most that `cells_into_sector` gives for any of the rows.
template <class T> int most_cells_into_sector(const T* data, const Rows& rows) {
  constexpr int sector = sector_bytes / sizeof(T);
  const auto whole_sectors = [](const Offsets& step) { return step.cell % sector == 0; };
  return for_every_outer_step(rows, whole_sectors) ? cells_into_sector(data + rows.start().cell)
                                                   : sector - 1;
}

/// Whether every packet of the array has one aligned packet as its source. The source is counted
/// from a place `source_lead` cells past the start of a packet.
template <class T> bool packets_match(const T* data, uint64_t source_lead, const Rows& rows) {
  constexpr int width = Packet<T>::size;
  const auto in_step = [](const Offsets& step) { return (step.source - step.cell) % width == 0; };
  return (source_lead + rows.start().source - cells_into_sector(data + rows.start().cell)) %
                 width ==
             0 &&
         for_every_outer_step(rows, in_step);
}

/// Loads cells from `first` on, in a row of `length`. Those beyond its ends become `spare`.
template <int Width, class T>
BLOCKWISE_DEVICE Packet<T, Width> load_cells(const T* source, int first, int length, T spare) {
  if (Width > 1 && uint32_t(first) <= uint32_t(length - Width)) {
    return *reinterpret_cast<const Packet<T, Width>*>(source);
  }
  Packet<T, Width> cells;
  BLOCKWISE_UNROLL
  for (int i = 0; i < Width; ++i) {
    cells.values[i] = uint32_t(first + i) < uint32_t(length) ? source[i] : spare;
  }
  return cells;
}

/// Stores those of the cells from `first` on that lie in the row.
template <class T, int Width>
BLOCKWISE_DEVICE void store_cells(const Packet<T, Width>& cells, T* target, int first, int length) {
  if (Width > 1 && uint32_t(first) <= uint32_t(length - Width)) {
    *reinterpret_cast<Packet<T, Width>*>(target) = cells;
    return;
  }
  BLOCKWISE_UNROLL
  for (int i = 0; i < Width; ++i) {
    if (uint32_t(first + i) < uint32_t(length)) {
      target[i] = cells.values[i];
    }
  }
}

} // namespace blockwise::detail::device
