// The buffers and lists of a distributed grid, and the records that its messages are made of.
#pragma once

#include "mpi/grid/courier.hpp"
#include "mpi/grid/mailbox.hpp"

#include <blockwise/detail/mpi/distribution.hpp>

namespace blockwise::detail::sparse {

/// A block of a halo. The mask of the cells that travel follows it.
struct HaloBlock {
  uint64_t key;  ///< as the receiver knows it
  int64_t first; ///< the place of its first cell in the list of the rank that holds this record
  int slot;      ///< on that rank
  int cell_count;
};

/// Values travel in tiles of cells: for each tile, one property after the other. A message has room
/// for all properties, so that it can take whichever its sender chose.
struct HaloTile {
  static constexpr int size = 64;

  int64_t first_of_message;
  int cell_count;
};

/// What a rank sends of the halos, or what it receives.
template <class Memory> struct HaloSide {
  explicit HaloSide(bool gpu_aware) : values(gpu_aware ? Passage::direct : Passage::pinned) {}

  Mailbox<Memory> blocks{Passage::copied};
  Parcels block_parcels;

  Mailbox<Memory> values;
  Parcels value_parcels; ///< in records of `HaloTile::size` bytes

  RawBytes<Memory> lists;
  int64_t* cells = nullptr; ///< `HaloTile::size` places for each tile
  HaloTile* tiles = nullptr;
  int64_t tile_count = 0;

  [[nodiscard]] std::size_t bytes() const { return blocks.bytes() + values.bytes() + lists.size(); }
};

/// An edit on its way to its owner. A place for each property follows it.
struct EditRecord {
  static constexpr int values_at = 12;

  uint64_t key;
  uint32_t head; ///< as in a `Run`
};

struct EditField {
  int at; ///< in the record
  int bytes;
};

struct EditLayout {
  explicit EditLayout(const Schema& schema) {
    for (const Property& property : schema.properties) {
      const int alignment = min(property.bytes() & -property.bytes(), 8);
      fields.push_back({ceil_div(bytes, alignment) * alignment, property.bytes()});
      bytes = fields.back().at + property.bytes();
    }
    bytes = ceil_div(bytes, 8) * 8;
  }

  std::vector<EditField> fields;
  int bytes = EditRecord::values_at;
};

/// A copy of `values` in `bytes`. Fences.
template <class T, class Exec, class Memory>
T* upload(const Exec& exec, RawBytes<Memory>& bytes, const std::vector<T>& values) {
  T* copy = nullptr;
  lend_from(exec, bytes, "blockwise::halo::tables", [&](auto take) { take(copy, values.size()); });
  copy_bytes<Memory, Kokkos::HostSpace>(exec, copy, values.data(), values.size() * sizeof(T));
  exec.fence();
  return copy;
}

template <class Memory> struct Workspace : Distribution {
  Workspace(Communicator&& ranks, Partition&& parts, const Schema& schema, bool gpu_aware)
      : Distribution(std::move(ranks), std::move(parts)), edit_layout(schema),
        count_courier(communicator, sizeof(int64_t)),
        block_courier(communicator, int(sizeof(HaloBlock)) + schema.lattice.block_size() / 8),
        value_courier(communicator, HaloTile::size), edit_courier(communicator, edit_layout.bytes),
        sent(gpu_aware), received(gpu_aware),
        leaving(gpu_aware ? Passage::direct : Passage::copied), arriving(leaving) {}

  [[nodiscard]] std::size_t bytes() const override {
    return boxes.size() + links.size() + edit_fields.size() + scratch.size() + sent.bytes() +
           received.bytes() + leaving.bytes() + arriving.bytes();
  }

  EditLayout edit_layout;
  Courier count_courier;
  Courier block_courier;
  Courier value_courier;
  Courier edit_courier;

  // Copies for kernels.
  RawBytes<Memory> boxes;
  RawBytes<Memory> links;
  RawBytes<Memory> edit_fields;

  RawBytes<Memory> scratch;
  HaloSide<Memory> sent;
  HaloSide<Memory> received;
  Mailbox<Memory> leaving;
  Mailbox<Memory> arriving;
};

template <class Exec> using WorkspaceOf = Workspace<typename Exec::memory_space>;

inline int cell_bytes(const Schema& schema) {
  int bytes = 0;
  for (const Property& property : schema.properties) {
    bytes += property.bytes();
  }
  return bytes;
}

/// Collective. Gives the store its halo, with the backgrounds, and lists the cells that travel.
template <class Exec>
void plan_halos(const Exec& exec, WorkspaceOf<Exec>& workspace, StoreOf<Exec>& store);

} // namespace blockwise::detail::sparse
