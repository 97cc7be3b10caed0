// The kernels behind the loops and bulk calls of a map.
#pragma once

#include <blockwise/detail/bytes.hpp>
#include <blockwise/detail/sparse/loops.hpp>
#include <blockwise/detail/sparse/scalar_merges.hpp>
#include <blockwise/detail/sparse/schema.hpp>
#include <blockwise/detail/view_checks.hpp>
#include <blockwise/error.hpp>
#include <blockwise/sparse_references.hpp>

namespace blockwise::detail::sparse {

template <class T> Property property_with(const T& background) {
  using Scalar = typename Components<T>::Scalar;
  static_assert(std::is_arithmetic_v<Scalar> && Components<T>::count > 0,
                "A property is a number, a bool, or a Kokkos::Array of them.");
  const auto* bytes = reinterpret_cast<const char*>(&background);
  return {dtype_of<Scalar>, Components<T>::count, {bytes, bytes + sizeof(T)}};
}

template <class Exec, class View> int64_t length_of(const View& view) {
  check_reachable<Exec, View>();
  static_assert(int(View::rank) == 1, "This View must have rank 1.");
  return int64_t(view.extent(0));
}

template <class Exec, class View>
void check_length(const char* function, const View& view, int64_t cells) {
  if (length_of<Exec>(view) != cells) {
    fail(function, "a View of ", view.extent(0), " values was given for ", cells, " cells");
  }
}

/// Before Kokkos 4.4, a View of arrays gives a proxy, which does not convert to one.
template <class T, class Element> BLOCKWISE_INLINE T value_as(const Element& element) {
  if constexpr (std::is_arithmetic_v<T>) {
    return T(element);
  } else {
    T value;
    for (int i = 0; i < Components<T>::count; ++i) {
      value[i] = element[i];
    }
    return value;
  }
}

template <class Blocks, class Visit> struct VisitCell {
  Blocks blocks;
  Visit visit;

  template <class... Rest> BLOCKWISE_INLINE void operator()(int64_t cell, Rest&... rest) const {
    SparseCell<Blocks> own(blocks, cell);
    visit(own, rest...);
  }
};

template <class Exec, class Blocks, class Visit> struct VisitBlock {
  Blocks blocks;
  Visit visit;

  BLOCKWISE_INLINE void
  operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& member) const {
    SparseBlock<Blocks> own(blocks, member.league_rank());
    visit(member, own);
  }
};

/// Marks the active cells for which `doomed(cell)` holds.
template <class Exec, class Blocks, class Predicate> struct MarkCells {
  Blocks blocks;
  Predicate doomed;
  uint32_t* marks;

  [[nodiscard]] BLOCKWISE_INLINE bool is_doomed(int64_t cell) const {
    SparseCell<Blocks> own(blocks, cell);
    return doomed(own);
  }

  static int64_t count(int64_t words) { return runs_on_host<Exec> ? words : words * 32; }

  BLOCKWISE_INLINE void operator()(int64_t i) const {
    if constexpr (runs_on_host<Exec>) {
      uint32_t bits = 0;
      for (uint32_t left = blocks.masks[i]; left != 0; left &= left - 1) {
        const int bit = trailing_zeros(left);
        bits |= uint32_t(is_doomed(i * 32 + bit)) << bit;
      }
      marks[i] = bits;
    } else if (is_active(blocks.masks, i) && is_doomed(i)) {
      Kokkos::atomic_fetch_or(marks + (i >> 5), 1U << (i & 31));
    }
  }
};

template <int P, class Editor, class Cells, class Values> struct InsertProperty {
  Editor editor;
  Cells cells;
  Values values;

  BLOCKWISE_INLINE void operator()(int64_t i) const {
    editor.template insert<P>(cells(i), value_as<typename Editor::template Type<P>>(values(i)));
  }
};

template <int P, class View> struct ViewOf {
  static constexpr int property = P;
  View view;
};

template <class Editor, class Cells, class... Views> struct InsertCells : Views... {
  Editor editor;
  Cells cells;

  BLOCKWISE_INLINE void operator()(int64_t i) const {
    editor.insert(cells(i),
                  value_as<typename Editor::template Type<Views::property>>(Views::view(i))...);
  }
};

template <class Editor, class Cells, class... Views, int... P>
auto insert_cells(const Editor& editor, const Cells& cells, const std::tuple<Views...>& views,
                  std::integer_sequence<int, P...> /*properties*/) {
  return InsertCells<Editor, Cells, ViewOf<P, std::decay_t<Views>>...>{
      {std::get<P>(views)}..., editor, cells};
}

template <class Editor, class Cells> struct EraseCells {
  Editor editor;
  Cells cells;

  BLOCKWISE_INLINE void operator()(int64_t i) const { editor.erase(cells(i)); }
};

/// A CPU takes the cells in batches, step by step, so that it waits for many of them at once.
template <int P, class Exec, class Blocks, class Cells, class Values> struct ReadCells {
  static constexpr int batch = runs_on_host<Exec> ? 64 : 1;

  Blocks blocks;
  Cells cells;
  Values values;

  BLOCKWISE_INLINE void operator()(int64_t index) const {
    const int64_t first = index * batch;
    const int count = batch == 1 ? 1 : int(min<int64_t>(batch, cells.extent(0) - first));
    const auto* stored = blocks.values.template of<P>();
    int64_t found[batch];
    for (int i = 0; i < count && batch > 1 && !blocks.table.has_box(); ++i) {
      blocks.table.fetch_entry(Blocks::Indexing::address_of(cells(first + i)).key);
    }
    for (int i = 0; i < count; ++i) {
      found[i] = blocks.find(typename Blocks::Index(cells(first + i)));
      if (batch > 1) {
        fetch_early(stored + found[i]);
      }
    }
    for (int i = 0; i < count; ++i) {
      values(first + i) = stored[found[i]];
    }
  }
};

template <int P, class Reader, class T> struct ReadCell {
  Reader reader;
  typename Reader::Index index;
  T* value;

  BLOCKWISE_INLINE void operator()(int64_t /*i*/) const { *value = reader.template get<P>(index); }
};

template <int P, class T, class Memory, class Exec, class Reader, class Index>
T read_one(const Exec& exec, const Reader& reader, const Index& index) {

  const RawBytes<Memory> bytes = allocate_bytes<Memory>(exec, "blockwise::sparse::get", sizeof(T));
  for_each("blockwise::sparse::get", exec, 1,
           ReadCell<P, Reader, T>{reader, index, reinterpret_cast<T*>(bytes.data())});
  T value;
  copy_bytes<Kokkos::HostSpace, Memory>(exec, &value, bytes.data(), sizeof(T));
  exec.fence();
  return value;
}

template <class Blocks, class Cells> struct ListCells {
  Blocks blocks;
  Cells cells;

  BLOCKWISE_INLINE void operator()(int64_t cell, int64_t number) const {
    cells(number) = blocks.index_of(cell);
  }
};

template <class T, class Vector, bool Gathers> struct MoveValues {
  T* values;
  Vector vector;

  BLOCKWISE_INLINE void operator()(int64_t cell, int64_t number) const {
    if constexpr (Gathers) {
      vector(number) = values[cell];
    } else {
      values[cell] = value_as<T>(vector(number));
    }
  }
};

} // namespace blockwise::detail::sparse
