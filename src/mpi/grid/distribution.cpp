// Makes a distributed grid, and changes its cells other than by edits.
#include "dtype/dtype.hpp"
#include "mpi/grid/workspace.hpp"

#include <blockwise/detail/sparse/loops.hpp>

namespace blockwise::detail::sparse {
namespace {

std::string description_of(const Schema& schema) {
  std::ostringstream text;
  text << schema.lattice.dim << " dimensions, blocks of edge " << schema.lattice.edge()
       << " and the properties" << std::hex;
  for (const Property& property : schema.properties) {
    text << ' ' << facts_of(property.type).name << '[' << std::to_string(property.components)
         << "] with the background bytes";
    for (const char byte : property.background) {
      text << ' ' << int(uint8_t(byte));
    }
    text << ';';
  }
  return text.str();
}

template <class Exec>
void remove_outside(const Exec& exec, StoreOf<Exec>& store, const Region& box) {
  const Lattice lattice = store.schema.lattice;
  const uint64_t* keys = store.table().keys;
  const uint32_t* masks = store.masks();
  uint32_t* marks = Removal<Exec>::marks(exec, store);
  for_each(
      "blockwise::halo::mark_outside", exec, store.word_count(), KOKKOS_LAMBDA(int64_t word) {
        const Point corner = lattice.cell_at(keys[word >> (lattice.block_bits - 5)], 0);
        marks[word] = holds(box, corner) ? 0 : masks[word];
      });
  Removal<Exec>::erase_marked(exec, store, marks);
}

} // namespace

template <class Exec>
std::unique_ptr<Distribution>
Distributing<Exec>::create(const Exec& exec, Communicator&& communicator, const Schema& schema,
                           const Region& box, Reach halo, const bool* periodic, bool gpu_aware) {
  communicator.require_same(description_of(schema));
  Partition partition(communicator, schema.lattice, box, halo, periodic);
  auto workspace = std::make_unique<WorkspaceOf<Exec>>(std::move(communicator),
                                                       std::move(partition), schema, gpu_aware);
  workspace->communicator.together([&] {
    upload(exec, workspace->boxes, workspace->partition.boxes);
    upload(exec, workspace->links, workspace->partition.links);
    upload(exec, workspace->edit_fields, workspace->edit_layout.fields);
  });
  return workspace;
}

template <class Exec>
void Distributing<Exec>::change(const Exec& exec, Distribution& distribution, Store& store,
                                const std::function<void()>& work) {
  distribution.agree(); // so that no rank changes its cells if another would pass over the work
  distribution.has_plan = false;
  distribution.communicator.together([&] {
    Halos<Exec>::drop(exec, store);
    work();
  });
}

template <class Exec>
void Distributing<Exec>::dilate(const Exec& exec, Distribution& distribution, Store& store,
                                Reach reach) {
  const Partition& partition = distribution.partition;
  distribution.communicator.require_same(
      (reach.has_corners ? "a box of radius " : "a star of radius ") +
      std::to_string(reach.radius));
  distribution.attempt([&] {
    check_reach("dilate", partition.lattice, reach);
    partition.check_covers("dilate", reach);
  });
  if (!distribution.has_plan) {
    plan_halos(exec, static_cast<WorkspaceOf<Exec>&>(distribution), store);
  } else {
    distribution.agree();
  }
  distribution.has_plan = false;
  distribution.communicator.together([&] {
    // For a moment the halo is this rank's own, so that it grows into the box.
    const int64_t own_count = store.block_count;
    store.block_count += std::exchange(store.halo_count, 0);
    store.cache.has_neighbours = false;
    try {
      Topology<Exec>::dilate(exec, store, reach);
      remove_outside(exec, store, partition.own);
    } catch (...) {
      Slots<Exec>::truncate(exec, store, own_count);
      throw;
    }
  });
}

template <class Exec>
int64_t Distributing<Exec>::total_cell_count(const Exec& exec, Distribution& distribution,
                                             Store& store) {
  int64_t count = 0;
  distribution.attempt([&] { count = Slots<Exec>::numbering(exec, store).count; });
  distribution.agree();
  distribution.communicator.check(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM,
                                                distribution.communicator.get()));
  return count;
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Distributing<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
