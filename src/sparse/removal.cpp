// Erases cells, and fills the slots of emptied blocks with the last blocks.
#include "sparse/enumerate.hpp"
#include "sparse/raw_values.hpp"

namespace blockwise::detail::sparse {
namespace {

struct FromBackground {
  BLOCKWISE_INLINE Move operator()(int64_t cell) const { return {cell, absent}; }
};

BLOCKWISE_INLINE uint32_t& entry_of(const Table& table, int slot) {
  uint32_t place = table.probe_for(table.keys[slot]).place;
  while (table.slot_in(table.entries[place]) != slot) {
    place = table.after(place);
  }
  return table.entries[place];
}

} // namespace

template <class Exec> uint32_t* Removal<Exec>::marks(const Exec& exec, StoreOf<Exec>& store) {
  uint32_t* words = nullptr;
  lend_from(exec, store.cache.per_word, "blockwise::sparse::marks",
            [&](auto take) { take(words, store.word_count()); });
  return words;
}

template <class Exec>
int* Removal<Exec>::scratch(const Exec& exec, StoreOf<Exec>& store, int64_t count) {
  scan_sums(exec, store);
  int* numbers = nullptr;
  lend_from(exec, store.cache.freeing, "blockwise::sparse::freeing",
            [&](auto take) { take(numbers, 2 * count); });
  return numbers;
}

template <class Exec>
void Removal<Exec>::erase_marked(const Exec& exec, StoreOf<Exec>& store, const uint32_t* marks) {
  const ProfilingRegion region("blockwise::sparse::erase");
  int* numbers = scratch(exec, store, store.block_count);
  uint32_t* masks = store.masks();
  for_each(
      "blockwise::sparse::clear_bits", exec, store.word_count(),
      KOKKOS_LAMBDA(int64_t word) { masks[word] &= ~marks[word]; });
  for (int property = 0; property < store.schema.property_count(); ++property) {
    char* values = store.values(property);
    copy_cells(store.schema.properties[property], values, values, FromBackground(),
               [&](const auto& kernel) {
                 for_each_set("blockwise::sparse::reset_values", exec, marks, store.word_count(),
                              kernel);
               });
  }
  store.cache.cell_count.reset();
  free_empty(exec, store, nullptr, store.block_count, numbers);
}

template <class Exec>
void Removal<Exec>::free_empty(const Exec& exec, StoreOf<Exec>& store, const Touched* touched,
                               int64_t count, int* scratch) {
  const Table table = store.table();
  uint32_t* masks = store.masks();
  const int words = store.schema.lattice.mask_words();

  int* emptied = scratch;
  const auto freed = int64_t(enumerate(
      "blockwise::sparse::find_empty", exec, store, count,
      KOKKOS_LAMBDA(int64_t i) {
        const int64_t slot = touched != nullptr ? touched[i].slot : i;
        return slot != absent && is_empty(masks, words, slot);
      },
      KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t empty) {
        if (empty != 0) {
          emptied[before] = touched != nullptr ? touched[i].slot : int(i);
          entry_of(table, emptied[before]) = ~table.slot_bits; // no slot, but probes go on
        }
      }));
  if (freed == 0) {
    return;
  }
  const int64_t kept = store.block_count - freed;

  int* holes = scratch + count;
  const auto moves = int64_t(enumerate(
      "blockwise::sparse::find_holes", exec, store, freed,
      KOKKOS_LAMBDA(int64_t i) { return emptied[i] < kept; },
      KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t is_hole) {
        if (is_hole != 0) {
          holes[before] = emptied[i];
        }
      }));

  int* movers = scratch;
  enumerate(
      "blockwise::sparse::move_keys", exec, store, moves > 0 ? freed : 0,
      KOKKOS_LAMBDA(int64_t i) { return !is_empty(masks, words, kept + i); },
      KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t stays) {
        if (stays != 0) {
          const auto from = int(kept + i);
          const int to = holes[before];
          movers[before] = from;
          entry_of(table, from) += to - from;
          table.keys[to] = table.keys[from];
          for (int word = 0; word < words; ++word) {
            masks[int64_t(to) * words + word] = masks[int64_t(from) * words + word];
          }
        }
      });
  copy_values(
      "blockwise::sparse::move_values", exec, store, moves,
      KOKKOS_LAMBDA(int64_t i) { return Move{holes[i], movers[i]}; });
  store.block_count = kept;
  store.cache.has_neighbours = false;
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Removal<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
