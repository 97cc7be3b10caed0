// The part of a flush that depends on the types of the properties and on their operations.
#pragma once

#include <blockwise/detail/sparse/block_crews.hpp>
#include <blockwise/merge_operations.hpp>

namespace blockwise::detail::sparse {

template <class Operation> inline constexpr int named_property = -1;
template <int P, class Operation>
inline constexpr int named_property<PropertyMerge<P, Operation>> = P;

template <int P> Keep operation_among() { return {}; }

template <int P, class First, class... Rest>
auto operation_among(const First& first, const Rest&... rest) {
  if constexpr (named_property<First> == P) {
    static_assert(((named_property<Rest> != P) && ...), "A flush names a property twice.");
    return first.operation;
  } else {
    return operation_among<P>(rest...);
  }
}

/// What the arguments of a flush mean for property `P` of `Count`.
template <int P, int Count, class... Given> auto operation_for(const Given&... given) {
  if constexpr (sizeof...(Given) == 0) {
    return Replace();
  } else if constexpr (sizeof...(Given) == 1 && ((named_property<Given> < 0) && ...)) {
    return (given, ...);
  } else {
    static_assert(((named_property<Given> >= 0 && named_property<Given> < Count) && ...),
                  "Give a flush one operation for all properties, or on<P>(operation) for some.");
    return operation_among<P>(given...);
  }
}

template <class Operation, class T>
concept ignores_order = Operation::template ignores_order<T>;

template <class Blocks, class Numbers, class... Operations> struct MergeWork;

template <class Blocks, int... P, class... Operations>
struct MergeWork<Blocks, std::integer_sequence<int, P...>, Operations...>
    : PropertyMerge<P, Operations>... {
  static constexpr int most_words = Blocks::block_size / 32;
  static constexpr bool needs_order =
      !(ignores_order<Operations, typename Blocks::template Type<P>> && ...);

  Blocks blocks;
  typename Blocks::Values staged;
  const std::uint16_t* offsets;
  uint64_t findings;

  [[nodiscard]] BLOCKWISE_INLINE static bool skips(const Touched& block) {
    return block.slot == absent;
  }
  [[nodiscard]] BLOCKWISE_INLINE static int steps_for(const Run& run) { return run.length(); }
  BLOCKWISE_INLINE void fetch(const Touched& block, const Run& run) const {
    fetch_early(blocks.masks + int64_t(block.slot) * most_words);
    fetch_offsets(offsets, run);
    if (!run.holds_value()) {
      (fetch_early(staged.template of<P>() + run.content,
                   min<int64_t>(run.length() * sizeof(typename Blocks::template Type<P>), 256)),
       ...);
    }
#if !defined(BLOCKWISE_DEVICE_PASS)
    (fetch_early(blocks.values.template of<P>() + Blocks::cell_in(block.slot, run.offset())), ...);
#endif
  }

  template <class Crew>
  BLOCKWISE_INLINE void operator()(Crew& crew, int64_t /*i*/, const Touched& edits) const {
    uint32_t* mask = blocks.masks + int64_t(edits.slot) * most_words;
    if ((findings & has_erasures) != 0) {
      erase(crew, edits, mask);
    }
    (insert<P>(crew, edits, mask,
               static_cast<const PropertyMerge<P, Operations>&>(*this).operation),
     ...);
    if (sizeof...(P) > 1 && (findings & has_single_properties) != 0) {
      crew.walk(edits, [&](const Edit& edit, uint32_t /*number*/) {
        if (edit.inserts()) {
          crew.mark(edit.offset(offsets));
        }
      });
    }
    crew.read_marks(most_words, [&](int word, uint32_t bits) { mask[word] |= bits; });
  }

private:
  BLOCKWISE_INLINE void reset(int slot, int offset) const {
    ((blocks.values.template of<P>()[Blocks::cell_in(slot, offset)] =
          blocks.values.template of<P>()[absent]),
     ...);
  }

  template <class Crew>
  BLOCKWISE_INLINE void erase(Crew& crew, const Touched& edits, uint32_t* mask) const {
    crew.clear_marks(most_words);
    crew.walk(edits, [&](const Edit& edit, uint32_t /*number*/) {
      if (edit.erases() && !crew.mark(edit.offset(offsets))) {
        reset(edits.slot, edit.offset(offsets));
      }
    });
    crew.read_marks(most_words, [&](int word, uint32_t bits) { mask[word] &= ~bits; });
  }

  template <int Property, class Crew, class Operation>
  BLOCKWISE_INLINE void insert(Crew& crew, const Touched& edits, const uint32_t* mask,
                               const Operation& merge) const {
    using T = typename Blocks::template Type<Property>;
    T* cells = blocks.values.template of<Property>() + Blocks::cell_in(edits.slot, 0);
    const T* given = staged.template of<Property>();
    crew.clear_marks(most_words);
    crew.walk(edits, [&](const Edit& edit, uint32_t /*number*/) {
      const bool due = edit.gives(Property);
      int offset = 0;
      T value{};
      if (due) {
        offset = edit.offset(offsets);
        value = edit.value(given);
      }
      crew.template fold<Blocks::Indexing::block_bits>(
          due, edits.contested, offset, value, cells,
          [&] { return crew.mark(offset) || is_active(mask, offset); }, merge);
    });
  }
};

template <class Blocks, int... P, class... Given>
auto merge_work(std::integer_sequence<int, P...> numbers, const Given&... given) {
  constexpr int count = sizeof...(P);
  return MergeWork<Blocks, decltype(numbers), decltype(operation_for<P, count>(given...))...>{
      {operation_for<P, count>(given...)}..., {}, {}, nullptr, 0};
}

} // namespace blockwise::detail::sparse
