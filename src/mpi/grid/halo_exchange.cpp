// Moves the values of the halos by a plan: gather, messages, scatter.
#include "mpi/grid/workspace.hpp"
#include "sparse/raw_values.hpp"

namespace blockwise::detail::sparse {
namespace {

struct Column {
  char* values;
  int bytes;
  int bytes_before; ///< of the chosen properties
};

template <bool Gathers> struct MoveTile {
  static constexpr int most_columns = 16;

  const int64_t* cells;
  const HaloTile* tiles;
  int64_t tile_count;
  char* messages;
  int all_bytes;
  int chosen_bytes;
  int column_count;
  Column columns[most_columns];

  BLOCKWISE_INLINE void operator()(int64_t index, Share share) const {
    const HaloTile tile = tiles[index];
    const int64_t* own = cells + index * HaloTile::size;
    const int64_t start =
        tile.first_of_message * all_bytes + (index - tile.first_of_message) * chosen_bytes;
    for (int number = 0; number < column_count; ++number) {
      const Column column = columns[number];
      char* row = messages + (start + column.bytes_before) * HaloTile::size;
#if !defined(BLOCKWISE_DEVICE_PASS)
      fetch_tile(min(index + 2, tile_count - 1), column);
#endif
      with_value_copy(column.bytes, [=](const auto& copy) {
        for (int i = share.first; i < tile.cell_count; i += share.step) {
          if constexpr (Gathers) {
            copy(row, i, column.values, own[i]);
          } else {
            copy(column.values, own[i], row, i);
          }
        }
      });
    }
  }

  /// The cells of a face across x are spread over all cache lines of their block.
  void fetch_tile(int64_t index, const Column& column) const {
    const int64_t* own = cells + index * HaloTile::size;
    for (int i = 0; i < tiles[index].cell_count; i += 2) {
      fetch_early(column.values + own[i] * column.bytes);
    }
  }
};

int bytes_among(const Schema& schema, const PropertySet& chosen) {
  int bytes = 0;
  for (int property = 0; property < schema.property_count(); ++property) {
    bytes += chosen[property] ? schema.properties[property].bytes() : 0;
  }
  return bytes;
}

template <bool Gathers, class Exec>
void move_values(const Exec& exec, const HaloSide<typename Exec::memory_space>& side,
                 const StoreOf<Exec>& store, const PropertySet& chosen) {
  const Schema& schema = store.schema;
  MoveTile<Gathers> kernel{side.cells,
                           side.tiles,
                           side.tile_count,
                           side.values.for_kernels(),
                           cell_bytes(schema),
                           bytes_among(schema, chosen),
                           0,
                           {}};
  int bytes_before = 0;
  for (int property = 0; bytes_before < kernel.chosen_bytes && side.tile_count > 0; ++property) {
    if (chosen[property]) {
      const int bytes = schema.properties[property].bytes();
      kernel.columns[kernel.column_count++] = {store.values(property), bytes, bytes_before};
      bytes_before += bytes;
    }
    if (kernel.column_count == kernel.most_columns || bytes_before == kernel.chosen_bytes) {
      for_each_part(Gathers ? "blockwise::halo::gather" : "blockwise::halo::scatter", exec,
                    side.tile_count, HaloTile::size, kernel);
      kernel.column_count = 0;
    }
  }
}

/// Differs for any two choices among 15 properties, and for most among more.
int tag_of(const Schema& schema, const PropertySet& chosen) {
  int tag = 0;
  for (int property = 0; property < schema.property_count(); ++property) {
    tag ^= int(chosen[property]) << (property % 15);
  }
  return tag;
}

} // namespace

template <class Exec>
void Halos<Exec>::exchange(const Exec& exec, Distribution& distribution, StoreOf<Exec>& store,
                           const PropertySet& chosen) {
  const ProfilingRegion region("blockwise::halo::exchange");
  auto& workspace = static_cast<WorkspaceOf<Exec>&>(distribution);
  const PropertySet moved = workspace.has_plan ? chosen : ~PropertySet();
  if (!workspace.has_plan) {
    plan_halos(exec, workspace, store);
  }
  const auto& sent = workspace.sent;
  const auto& received = workspace.received;
  workspace.attempt([&] {
    move_values<true>(exec, sent, store, moved);
    sent.values.hand_to_mpi(exec); // also waits for the last scatter, whose buffer MPI now fills
  });
  const int dissenter = workspace.value_courier.exchange(
      sent.value_parcels, sent.values.for_mpi(), received.value_parcels, received.values.for_mpi(),
      tag_of(store.schema, moved), {bytes_among(store.schema, moved), cell_bytes(store.schema)});
  workspace.attempt([&] {
    if (dissenter >= 0) {
      fail("exchange_halos", "this rank and rank ", dissenter, " named different properties");
    }
  });
  workspace.agree(); // or the neighbours of a rank that has failed would go on with stale halos
  workspace.attempt([&] { move_values<false>(exec, received, store, moved); });
}

template <class Exec> void Halos<Exec>::drop(const Exec& exec, StoreOf<Exec>& store) {
  if (store.halo_count > 0) {
    Slots<Exec>::index(exec, store);
  }
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Halos<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
