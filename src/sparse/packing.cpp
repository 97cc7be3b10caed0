// Moves cells between their blocks and the packed form.
#include "sparse/enumerate.hpp"
#include "sparse/packed_format.hpp"
#include "sparse/raw_values.hpp"

namespace blockwise::detail::sparse {
namespace {

using Host = Kokkos::HostSpace;

struct ToPacked {
  const int* slots;
  int block_bits;

  BLOCKWISE_INLINE Move operator()(int64_t cell, int64_t number) const {
    return {number, cell + ((slots[cell >> block_bits] - (cell >> block_bits)) << block_bits)};
  }
};

struct FromPacked {
  BLOCKWISE_INLINE Move operator()(int64_t cell, int64_t number) const { return {cell, number}; }
};

void check_alignment(const char* function, const void* message) {
  if (reinterpret_cast<std::uintptr_t>(message) % 8 != 0) {
    fail(function, "a message must start at a multiple of 8 bytes");
  }
}

/// All cells, packed, on the host.
template <class Exec> auto packed_on_host(const Exec& exec, StoreOf<Exec>& store) {
  typename Packing<Exec>::Buffer buffer;
  Packing<Exec>::pack(exec, store, store.masks(), buffer);
  if constexpr (runs_on_host<Exec>) {
    return buffer;
  } else {
    Kokkos::View<uint8_t*, Host> copy(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "blockwise::sparse::packed"),
        buffer.size());
    copy_bytes<Host, typename Exec::memory_space>(exec, copy.data(), buffer.data(), buffer.size());
    exec.fence();
    return copy;
  }
}

} // namespace

template <class Exec>
std::size_t Packing<Exec>::pack(const Exec& exec, StoreOf<Exec>& store, const uint32_t* selection,
                                Buffer& buffer) {
  using Memory = typename Exec::memory_space;
  const ProfilingRegion region("blockwise::sparse::pack");
  const Lattice lattice = store.schema.lattice;
  const int words = lattice.mask_words();

  int* slots = nullptr;
  lend_from(exec, store.cache.per_block, "blockwise::sparse::per_block",
            [&](auto take) { take(slots, store.block_count); });
  const auto count = int64_t(enumerate(
      "blockwise::sparse::select_blocks", exec, store, store.block_count,
      KOKKOS_LAMBDA(int64_t slot) { return !is_empty(selection, words, slot); },
      KOKKOS_LAMBDA(int64_t slot, uint64_t before, uint64_t selected) {
        if (selected != 0) {
          slots[before] = int(slot);
        }
      }));

  uint64_t* keys = nullptr;
  uint32_t* masks = nullptr;
  lend_from(exec, store.cache.per_run, "blockwise::sparse::per_run", [&](auto take) {
    take(keys, count);
    take(masks, count * words);
  });
  const uint64_t* all_keys = store.table().keys;
  for_each_part(
      "blockwise::sparse::pack_masks", exec, count, words, KOKKOS_LAMBDA(int64_t i, Share share) {
        if (share.first == 0) {
          keys[i] = all_keys[slots[i]];
        }
        for (int word = share.first; word < share.end; word += share.step) {
          masks[i * words + word] = selection[int64_t(slots[i]) * words + word];
        }
      });
  const Numbering number = number_cells(exec, store, masks, count * words, store.cache.per_edit);

  const PackedLayout layout(store.schema, count, number.count);
  if (buffer.size() < layout.size()) {
    buffer =
        Buffer(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "blockwise::sparse::packed"),
               layout.size());
  }
  char* bytes = reinterpret_cast<char*>(buffer.data());
  check_alignment(__func__, bytes);
  const std::vector<uint8_t> header = layout.header();
  copy_bytes<Memory, Host>(exec, bytes, header.data(), header.size());
  copy_bytes<Memory, Memory>(exec, bytes + layout.keys_at, keys, count * sizeof(uint64_t));
  copy_bytes<Memory, Memory>(exec, bytes + layout.masks_at, masks,
                             count * words * sizeof(uint32_t));
  for (int property = 0; property < store.schema.property_count() && count > 0; ++property) {
    set_to_zero(exec, bytes + layout.values_at[property + 1] - 8, 8); // the padding
    copy_cells(
        store.schema.properties[property], bytes + layout.values_at[property],
        store.values(property), ToPacked{slots, lattice.block_bits}, [&](const auto& kernel) {
          for_each_numbered("blockwise::sparse::pack_values", exec, number, count * words, kernel);
        });
  }
  exec.fence();
  return layout.size();
}

template <class Exec>
PackedCells Packing<Exec>::open(const char* function, const Exec& exec, StoreOf<Exec>& store,
                                const uint8_t* bytes, std::size_t size) {
  check_alignment(function, bytes);
  std::vector<uint8_t> start(min(size, PackedLayout::header_size(store.schema)));
  copy_bytes<Host, typename Exec::memory_space>(exec, start.data(), bytes, start.size());
  exec.fence();
  const auto layout =
      PackedLayout::parse(function, "the message", start.data(), size, store.schema);
  const Lattice lattice = layout.schema.lattice;
  PackedCells cells{lattice,
                    layout.block_count,
                    reinterpret_cast<const uint64_t*>(bytes + layout.keys_at),
                    number_cells(exec, store,
                                 reinterpret_cast<const uint32_t*>(bytes + layout.masks_at),
                                 layout.block_count * lattice.mask_words(), store.cache.per_word),
                    {}};
  if (cells.numbering.count != layout.cell_count) {
    fail(function, "the message is damaged: its masks have ", cells.numbering.count,
         " cells, and its header ", layout.cell_count);
  }
  for (int property = 0; property < store.schema.property_count(); ++property) {
    cells.values.push_back(reinterpret_cast<const char*>(bytes + layout.values_at[property]));
  }
  return cells;
}

template <class Exec>
void Packing<Exec>::save(const Exec& exec, StoreOf<Exec>& store, const std::string& path) {
  const auto bytes = packed_on_host(exec, store);
  write_packed_file(path, bytes.data(), bytes.size());
}

template <class Exec>
void Packing<Exec>::load(const Exec& exec, StoreOf<Exec>& store, const std::string& path) {
  using Memory = typename Exec::memory_space;
  const ProfilingRegion region("blockwise::sparse::load");
  const PackedFile file = read_packed_file(path, store.schema);
  const PackedLayout& layout = file.layout;
  const char* bytes = reinterpret_cast<const char*>(file.words.data());
  RawBytes<Memory> copy;
  if constexpr (!runs_on_host<Exec>) {
    copy = allocate_bytes<Memory>(exec, "blockwise::sparse::packed", layout.size());
    copy_bytes<Memory, Host>(exec, copy.data(), bytes, layout.size());
    bytes = copy.data();
  }

  StoreOf<Exec> loaded = Slots<Exec>::create(exec, layout.schema, layout.block_count);
  copy_bytes<Memory, Memory>(exec, loaded.table().keys, bytes + layout.keys_at,
                             layout.masks_at - layout.keys_at);
  Slots<Exec>::append(exec, loaded, layout.block_count);
  copy_bytes<Memory, Memory>(exec, loaded.masks(), bytes + layout.masks_at,
                             layout.values_at[0] - layout.masks_at);
  const Numbering number = Slots<Exec>::numbering(exec, loaded);
  for (int property = 0; property < layout.schema.property_count(); ++property) {
    copy_cells(layout.schema.properties[property], loaded.values(property),
               bytes + layout.values_at[property], FromPacked(), [&](const auto& kernel) {
                 for_each_numbered("blockwise::sparse::load_values", exec, number,
                                   loaded.word_count(), kernel);
               });
  }
  exec.fence();

  // The log stays, and with it the Editors.
  loaded.reserved_edits = store.reserved_edits;
  loaded.log_directory = store.log_directory;
  loaded.log_memory = store.log_memory;
  loaded.log = store.log;
  loaded.staged = store.staged;
  store = std::move(loaded);
}

template <class Exec>
void Packing<Exec>::write_vtk(const Exec& exec, StoreOf<Exec>& store, const std::string& path,
                              const VtkOptions& options) {
  const auto bytes = packed_on_host(exec, store);
  write_vtk_file(path,
                 PackedLayout::parse(__func__, path, bytes.data(), bytes.size(), store.schema),
                 bytes.data(), options);
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Packing<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
