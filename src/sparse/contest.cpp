// Puts the inserts that compete for a cell into an order that timing cannot change.
#include "sparse/contest.hpp"

#include <blockwise/sort.hpp>

namespace blockwise::detail::sparse {
namespace {

struct StagedProperty {
  const char* values;
  DType type;
  int width;
  int components;
};

template <class T> BLOCKWISE_INLINE uint64_t rank_as(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof(T));
  const auto ordinal = sorting::ordinal_of(value);
  return (uint64_t(ordinal) << (64 - 8 * sizeof(ordinal))) ^ uint64_t(1) << 63;
}

/// Rises with the value, from the highest bit down, and differs if any bit of it does.
BLOCKWISE_INLINE uint64_t rank_of(const StagedProperty& property, const Run& run, int component) {
  uint64_t bits = 0;
  const int64_t place = int64_t(run.content) * property.components + component;
  if (run.holds_value()) {
    bits = run.content >> (8 * property.width * component);
  } else if (property.width == 8) {
    bits = reinterpret_cast<const uint64_t*>(property.values)[place];
  } else if (property.width == 4) {
    bits = reinterpret_cast<const uint32_t*>(property.values)[place];
  } else if (property.width == 2) {
    bits = reinterpret_cast<const std::uint16_t*>(property.values)[place];
  } else {
    bits = reinterpret_cast<const uint8_t*>(property.values)[place];
  }
  if (property.type == DType::float32) {
    return rank_as<float>(bits);
  }
  if (property.type == DType::float64) {
    return rank_as<double>(bits);
  }
  const bool is_signed = property.type >= DType::int8 && property.type <= DType::int64;
  return (bits << (64 - 8 * property.width)) ^ uint64_t(is_signed) << 63;
}

/// Compares lone edits whose keys hold the offset, the action and the start of the first value.
struct EditOrder {
  static constexpr int value_bits = 64 - most_block_bits - 7;

  const StagedProperty* properties;
  int property_count;
  bool key_decides;

  [[nodiscard]] BLOCKWISE_INLINE uint64_t key_of(const Run& run) const {
    const int action = run.action();
    const uint64_t value =
        action == erase_cell ? 0 : rank_of(properties[action == insert_all ? 0 : action], run, 0);
    return uint64_t(run.offset() << 7 | action) << value_bits | value >> (64 - value_bits);
  }

  BLOCKWISE_INLINE bool operator()(const Run& a, const Run& b) const {
    if (a.key != b.key || key_decides) {
      return a.key < b.key;
    }
    return by_values(properties, property_count, a.head, a.content, b.head, b.content);
  }

  __attribute__((noinline)) KOKKOS_FUNCTION static bool
  by_values(const StagedProperty* properties, int count, uint32_t head_a, uint32_t content_a,
            uint32_t head_b, uint32_t content_b) {
    const Run a{0, head_a, content_a};
    const Run b{0, head_b, content_b};
    for (int property = 0; property < count; ++property) {
      const int components = Edit{a, 0, true}.gives(property) ? properties[property].components : 0;
      for (int component = 0; component < components; ++component) {
        const uint64_t first = rank_of(properties[property], a, component);
        const uint64_t second = rank_of(properties[property], b, component);
        if (first != second) {
          return first < second;
        }
      }
    }
    return false;
  }
};

struct SplitRuns {
  static constexpr int most_words = 1;

  Touched* touched;
  const uint32_t* starts;
  const std::uint16_t* offsets;
  EditOrder order;
  Run* lone;

  [[nodiscard]] BLOCKWISE_INLINE static bool skips(const Touched& block) {
    return !block.contested;
  }
  [[nodiscard]] BLOCKWISE_INLINE static int steps_for(const Run& run) { return run.length(); }
  BLOCKWISE_INLINE void fetch(const Touched& /*block*/, const Run& /*run*/) const {}

  template <class Crew>
  BLOCKWISE_INLINE void operator()(Crew& crew, int64_t i, const Touched& edits) const {
    Run* own = lone + starts[i];
    crew.walk(edits, [&](const Edit& edit, uint32_t number) {
      if (edit.real) {
        Run run{
            0,
            Run::head_of(edit.offset(offsets), edit.run.action(), edit.run.holds_value() ? 0 : 1),
            edit.run.content + edit.rank};
        run.key = order.key_of(run);
        store_whole(own + number, run);
      }
    });
    crew.barrier();
    if (crew.leads()) {
      touched[i].runs = own;
      touched[i].run_count = edits.edit_count;
    }
  }
};

} // namespace

template <class Exec>
void Contest<Exec>::settle(const Exec& exec, StoreOf<Exec>& store, Touched* touched, int64_t count,
                           const uint32_t* starts, int64_t edit_count) {
  using Memory = typename Exec::memory_space;
  const Schema& schema = store.schema;
  std::vector<StagedProperty> described;
  described.reserve(schema.properties.size());
  for (const Property& property : schema.properties) {
    described.push_back({store.staged[described.size()], property.type, bytes_of(property.type),
                         property.components});
  }
  StagedProperty* properties = nullptr;
  Run* lone = nullptr;
  lend_from(exec, store.cache.per_edit, "blockwise::sparse::contested", [&](auto take) {
    take(properties, schema.property_count());
    take(lone, edit_count);
  });
  copy_bytes<Memory, Kokkos::HostSpace>(exec, properties, described.data(),
                                        described.size() * sizeof(StagedProperty));
  exec.fence();

  const EditOrder order{properties, schema.property_count(),
                        described.size() == 1 && described[0].components == 1 &&
                            described[0].width <= 4};
  launch_crews("blockwise::sparse::split_runs", exec, touched, count, edit_count,
               SplitRuns{touched, starts, store.log.offsets, order, lone});

  SortWorkspace<Exec> workspace(exec);
  sorting::arena_of(workspace).swap_memory(store.cache.sorting);
  sort_segments(workspace, Kokkos::View<Run*, Memory>(lone, edit_count),
                Kokkos::View<const uint32_t*, Memory>(starts, count + 1), order);
  sorting::arena_of(workspace).swap_memory(store.cache.sorting);
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Contest<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
