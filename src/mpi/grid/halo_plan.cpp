// Finds the cells that lie in the neighbours' halos, and makes room for theirs.
#include "mpi/grid/workspace.hpp"
#include "sparse/enumerate.hpp"
#include "sparse/mask_geometry.hpp"

namespace blockwise::detail::sparse {
namespace {

struct HaloBlocks {
  char* records;
  int stride;

  BLOCKWISE_INLINE HaloBlock& operator[](int64_t i) const {
    return *reinterpret_cast<HaloBlock*>(records + i * stride);
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t* mask(int64_t i) const {
    return reinterpret_cast<uint32_t*>(&(*this)[i] + 1);
  }
};

BLOCKWISE_INLINE Region region_of_block(Lattice lattice, uint64_t key) {
  Region region{lattice.cell_at(key, 0), {}};
  BLOCKWISE_ALWAYS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    region.upper.at[axis] = region.lower.at[axis] + lattice.edge();
  }
  return region;
}

/// The corners of the blocks that no halo reaches.
Region interior_of(const Partition& partition) {
  Region region = partition.own;
  for (int axis = 0; axis < partition.lattice.dim; ++axis) {
    region.lower.at[axis] += partition.reach.radius;
    region.upper.at[axis] -= int64_t(partition.reach.radius) + partition.lattice.edge() - 1;
  }
  return region;
}

/// The blocks that a link can have, if the grid has `most` at its rim.
int64_t most_blocks_in(Lattice lattice, const Link& link, int64_t most) {
  int64_t count = 1;
  for (int axis = 0; axis < lattice.dim; ++axis) {
    const int64_t along = ((link.region.upper.at[axis] - 1) >> lattice.edge_bits) + 1 -
                          (link.region.lower.at[axis] >> lattice.edge_bits);
    count = min(count * along, most);
  }
  return count;
}

struct Pick {
  int slot;
  int link;
};

struct DescribeBlock {
  Lattice lattice;
  const uint64_t* keys;
  const uint32_t* masks;
  const Link* links;
  const Pick* picks;
  HaloBlocks blocks;

  BLOCKWISE_INLINE void operator()(int64_t i) const {
    const Pick pick = picks[i];
    const Link& link = links[pick.link];
    const WithinRegion within{lattice, keys, link.region};
    int cell_count = 0;
    for (int word = 0; word < lattice.mask_words(); ++word) {
      const int64_t own = int64_t(pick.slot) * lattice.mask_words() + word;
      const uint32_t bits = masks[own] != 0 ? masks[own] & within(own) : 0;
      blocks.mask(i)[word] = bits;
      cell_count += count_ones(bits);
    }
    Point corner = lattice.cell_at(keys[pick.slot], 0);
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      corner.at[axis] += link.shift.at[axis];
    }
    blocks[i] = {lattice.address_of(corner).key, 0, pick.slot, cell_count};
  }
};

/// Writes a record for each block of each link, and returns where those of each link start.
template <class Exec>
std::vector<int64_t> describe_rim(const Exec& exec, WorkspaceOf<Exec>& workspace,
                                  StoreOf<Exec>& store) {
  const Partition& partition = workspace.partition;
  const Lattice lattice = partition.lattice;
  const uint64_t* keys = store.table().keys;
  const auto link_count = int64_t(partition.links.size());

  int* rim = nullptr;
  lend_from(exec, store.cache.per_block, "blockwise::sparse::per_block",
            [&](auto take) { take(rim, store.block_count); });
  const Region interior = interior_of(partition);
  const auto rim_count = int64_t(enumerate(
      "blockwise::halo::find_rim", exec, store, link_count > 0 ? store.block_count : 0,
      KOKKOS_LAMBDA(int64_t slot) { return !holds(interior, lattice.cell_at(keys[slot], 0)); },
      KOKKOS_LAMBDA(int64_t slot, uint64_t before, uint64_t is_rim) {
        if (is_rim != 0) {
          rim[before] = int(slot);
        }
      }));

  int64_t most_picks = 0;
  for (const Link& link : partition.links) {
    most_picks += most_blocks_in(lattice, link, rim_count);
  }
  Pick* picks = nullptr;
  int64_t* starts = nullptr;
  lend_from(exec, workspace.scratch, "blockwise::halo::scratch", [&](auto take) {
    take(picks, most_picks);
    take(starts, link_count);
  });
  const auto* links = reinterpret_cast<const Link*>(workspace.links.data());
  const auto count = int64_t(enumerate(
      "blockwise::halo::pick_blocks", exec, store, link_count * rim_count,
      KOKKOS_LAMBDA(int64_t i) {
        return overlap(links[i / rim_count].region,
                       region_of_block(lattice, keys[rim[i % rim_count]]));
      },
      KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t is_picked) {
        if (i % rim_count == 0) {
          starts[i / rim_count] = int64_t(before);
        }
        if (is_picked != 0) {
          picks[before] = {rim[i % rim_count], int(i / rim_count)};
        }
      }));

  std::vector<int64_t> link_starts(link_count + 1, count);
  const int stride = workspace.block_courier.record_bytes();
  auto& mailbox = workspace.sent.blocks;
  mailbox.resize(exec, count * stride);
  for_each(
      "blockwise::halo::describe_blocks", exec, count,
      DescribeBlock{lattice, keys, store.masks(), links, picks, {mailbox.for_kernels(), stride}});
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(
      exec, link_starts.data(), starts, (count > 0 ? link_count : 0) * sizeof(int64_t));
  mailbox.hand_to_mpi(exec);
  return link_starts;
}

struct ListHaloCells {
  HaloBlocks blocks;
  int words;
  int64_t* cells;

  BLOCKWISE_INLINE void operator()(int64_t i, Share share) const {
    const uint32_t* mask = blocks.mask(i);
    int64_t place = blocks[i].first;
    const int64_t first_word = int64_t(blocks[i].slot) * words;
    for (int word = share.first, counted = 0; word < share.end; word += share.step) {
      for (; counted < word; ++counted) {
        place += count_ones(mask[counted]);
      }
      for (uint32_t left = mask[counted++]; left != 0; left &= left - 1) {
        cells[place++] = (first_word + word) * 32 + trailing_zeros(left);
      }
    }
  }
};

/// Lays out the messages of values, and lists their cells. Both ranks do so from the same records.
template <class Exec>
void list_cells(const Exec& exec, HaloSide<typename Exec::memory_space>& side, const Schema& schema,
                int stride) {
  const HaloBlocks on_host{side.blocks.for_mpi(), stride};
  std::vector<HaloTile> tiles;
  side.value_parcels.clear();
  for (const Parcel& parcel : side.block_parcels.list()) {
    const auto first_tile = int64_t(tiles.size());
    int64_t count = 0;
    for (int64_t i = parcel.first; i < parcel.first + parcel.count; ++i) {
      on_host[i].first = first_tile * HaloTile::size + count;
      count += on_host[i].cell_count;
    }
    for (; count > 0; count -= HaloTile::size) {
      tiles.push_back({first_tile, int(min<int64_t>(count, HaloTile::size))});
    }
    side.value_parcels.add(parcel.rank, (int64_t(tiles.size()) - first_tile) * cell_bytes(schema));
  }
  side.tile_count = int64_t(tiles.size());
  side.values.resize(exec, side.value_parcels.total() * HaloTile::size);
  lend_from(exec, side.lists, "blockwise::halo::lists", [&](auto take) {
    take(side.cells, side.tile_count * HaloTile::size);
    take(side.tiles, side.tile_count);
  });
  side.blocks.hand_to_kernels(exec);
  const int words = schema.lattice.mask_words();
  for_each_part("blockwise::halo::list_cells", exec, side.block_parcels.total(), words,
                ListHaloCells{{side.blocks.for_kernels(), stride}, words, side.cells});
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, side.tiles, tiles.data(),
                                                             tiles.size() * sizeof(HaloTile));
  exec.fence();
}

template <class Exec>
void add_halo_blocks(const Exec& exec, StoreOf<Exec>& store, HaloBlocks blocks, int64_t count) {
  Slots<Exec>::make_room(exec, store, count);
  uint64_t* keys = store.table().keys;
  for_each(
      "blockwise::halo::store_keys", exec, count,
      KOKKOS_LAMBDA(int64_t i) { keys[blocks[i].slot] = blocks[i].key; });
  Slots<Exec>::append(exec, store, count);
  store.block_count -= count;
  store.halo_count = count;

  uint32_t* masks = store.masks() + store.word_count();
  const int words = store.schema.lattice.mask_words();
  for_each_part(
      "blockwise::halo::store_masks", exec, count, words, KOKKOS_LAMBDA(int64_t i, Share share) {
        for (int word = share.first; word < share.end; word += share.step) {
          masks[i * words + word] = blocks.mask(i)[word];
        }
      });
}

} // namespace

template <class Exec>
void plan_halos(const Exec& exec, WorkspaceOf<Exec>& workspace, StoreOf<Exec>& store) {
  const ProfilingRegion region("blockwise::halo::plan");
  const std::vector<Neighbour>& neighbours = workspace.partition.neighbours;
  auto& sent = workspace.sent;
  auto& received = workspace.received;
  const int stride = workspace.block_courier.record_bytes();

  Parcels one_each;
  for (const Neighbour& neighbour : neighbours) {
    one_each.add(neighbour.rank, 1);
  }
  std::vector<int64_t> sent_counts(neighbours.size());
  std::vector<int64_t> received_counts(neighbours.size());
  workspace.attempt([&] {
    Halos<Exec>::drop(exec, store);
    const std::vector<int64_t> starts = describe_rim(exec, workspace, store);
    for (std::size_t i = 0; i < neighbours.size(); ++i) {
      sent_counts[i] = starts[neighbours[i].end_link] - starts[neighbours[i].first_link];
    }
  });
  workspace.count_courier.exchange(one_each, sent_counts.data(), one_each, received_counts.data());
  workspace.attempt([&] {
    sent.block_parcels.clear();
    received.block_parcels.clear();
    for (std::size_t i = 0; i < neighbours.size(); ++i) {
      sent.block_parcels.add(neighbours[i].rank, sent_counts[i]);
      received.block_parcels.add(neighbours[i].rank, received_counts[i]);
    }
    received.blocks.resize(exec, received.block_parcels.total() * stride);
  });
  workspace.agree();

  workspace.block_courier.exchange(sent.block_parcels, sent.blocks.for_mpi(),
                                   received.block_parcels, received.blocks.for_mpi());
  workspace.attempt([&] {
    const int64_t count = received.block_parcels.total();
    const HaloBlocks on_host{received.blocks.for_mpi(), stride};
    for (int64_t i = 0; i < count; ++i) {
      on_host[i].slot = int(store.block_count + i);
    }
    list_cells(exec, sent, store.schema, stride);
    list_cells(exec, received, store.schema, stride);
    add_halo_blocks(exec, store, {received.blocks.for_kernels(), stride}, count);
  });
  try {
    workspace.agree();
  } catch (...) {
    Halos<Exec>::drop(exec, store);
    throw;
  }
  workspace.has_plan = true;
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template void plan_halos(const Space&, WorkspaceOf<Space>&, StoreOf<Space>&);
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
