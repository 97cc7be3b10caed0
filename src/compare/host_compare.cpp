#include "compare/host_compare.hpp"

#include "backend/float_mode.hpp"
#include "backend/host_hints.hpp"
#include "compare/scalar_measure.hpp"
#include "rows/host_transpose.hpp"

namespace blockwise::detail::comparing {
namespace {

constexpr int longest_batch = 8192;
constexpr int longest_copy = 2048;

/// Rows that are shorter than this fill vectors too badly where they lie.
constexpr int shortest_in_place = 32;

/// Between layouts, so many runs of this length are turned at once.
constexpr int turned_runs = 16;
constexpr int turned_length = 512;

template <class T>
void gather(const T* source, int64_t step, int64_t row_step, int length, int rows, T* target) {
  if (length < 8) { // the longer loop goes inside
    for (int i = 0; i < length; ++i) {
      for (int row = 0; row < rows; ++row) {
        target[row * length + i] = source[row * row_step + i * step];
      }
    }
    return;
  }
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < length; ++i) {
      target[row * length + i] = source[row * row_step + i * step];
    }
  }
}

/// One of the arrays, with room to make a batch of it contiguous.
class Side {
public:
  Side(const Operand& operand, const Runs& runs, int64_t Place::* offset)
      : m_operand(operand), m_offset(offset), m_step(runs.step().*offset),
        m_row_step(runs.run_step().*offset) {}

  [[nodiscard]] Operand in_place(const Place& start) const {
    return m_operand.from(start.*m_offset);
  }

  /// The rows follow one another in the result.
  [[nodiscard]] Operand contiguous(const Place& start, int length, int rows) {
    if (m_step == 1 && (rows == 1 || m_row_step == length)) {
      return in_place(start);
    }
    if (turns(length, rows)) {
      transpose(transposition(length, rows), in_place(start).data, m_copy);
    } else {
      with_type(m_operand.type, [&](auto zero) {
        using T = decltype(zero);
        gather(static_cast<const T*>(in_place(start).data), m_step, m_row_step, length, rows,
               reinterpret_cast<T*>(m_copy));
      });
    }
    return {m_copy, m_operand.type};
  }

  /// Whether `contiguous` takes these rows in tiles.
  [[nodiscard]] bool turns(int length, int rows) const {
    return m_row_step == 1 && transposition(length, rows).suits_tiles();
  }

private:
  [[nodiscard]] Transposition transposition(int length, int rows) const {
    return {facts_of(m_operand.type).bytes, rows, length, m_step, length};
  }

  Operand m_operand;
  int64_t Place::* m_offset;
  int64_t m_step;
  int64_t m_row_step;
  static_assert(turned_runs * turned_length >= 2 * longest_copy, "complex values must fit");
  alignas(host::cache_line) char m_copy[turned_runs * turned_length * sizeof(double)];
};

bool is_dense(int64_t expected_step, int64_t actual_step) {
  return expected_step == 1 && actual_step == 1;
}

Totals total_of_runs(Job job, const Runs& runs, int64_t first, int64_t end) {
  Side expected(job.expected, runs, &Place::expected);
  Side actual(job.actual, runs, &Place::actual);
  const Place& next = runs.run_step();
  Totals totals;
  Batch batch{};
  const auto add = [&](const Patch& patch, const Place& start) {
    tally_on_host(job, patch, totals.range, batch);
    totals.add(batch, start.order);
  };
  while (first < end) {
    Place start = runs.start(first);
    const int length = runs.length_at(start);
    const auto at_most = [&](int rows) {
      return int(min<int64_t>(rows, min(runs.in_step(first), end - first)));
    };
    // Whole rows that follow one another make one batch.
    const bool joined = next.in_row == 0 && next.order == length;
    int rows = 0;
    if (is_dense(runs.step().expected, runs.step().actual) && length >= shortest_in_place) {
      rows = at_most(joined ? longest_batch / length : 1);
      job.expected = expected.in_place(start);
      job.actual = actual.in_place(start);
      add({length, rows, next.expected, next.actual}, start);
    } else if (!joined && next.in_row == 0 && length <= turned_length &&
               actual.turns(length, at_most(turned_runs))) {
      rows = at_most(turned_runs);
      const Operand turned = actual.contiguous(start, length, rows);
      for (int row = 0; row < rows; ++row, start.advance(next, 1)) {
        job.expected = expected.contiguous(start, length, 1);
        job.actual = turned.from(row * length);
        add({length, 1, 0, 0}, start);
      }
    } else {
      rows = at_most(joined ? longest_copy / length : 1);
      job.expected = expected.contiguous(start, length, rows);
      job.actual = actual.contiguous(start, length, rows);
      add({length * rows, 1, 0, 0}, start);
    }
    first += rows;
  }
  return totals;
}

/// The start of the first piece from `order` on that holds the sought cell.
int64_t narrow_down(const Job& job, const Rows& rows, const Totals& totals, Sought sought,
                    int64_t order, int piece) {
  const Runs pieces(rows, piece, false);
  const int64_t row = rows.row().extent;
  const int64_t together = max<int64_t>(piece / row, 1);
  int64_t run = order / row * ceil_div(row, piece) + order % row / piece;
  for (; run + together < pieces.count(); run += together) {
    const Totals part = total_of_runs(job, pieces, run, run + together);
    if (batch_of(part, sought) != nowhere && (part.first == nowhere) == (totals.first == nowhere) &&
        (sought == first_mismatch || part.worst_error == totals.worst_error)) {
      break;
    }
  }
  return pieces.start(run).order;
}

} // namespace

Runs host_runs(const Rows& rows) {
  // Across rows, the cache lines of one run must still be there for the next.
  if (is_transposed(rows) && rows.row().extent >= 128) {
    return {rows, turned_length, true};
  }
  const Offsets& step = rows.row().step;
  return {rows, is_dense(step.cell, step.source) ? longest_batch : longest_copy, false};
}

Totals total_on_host(const Job& job, const Runs& runs, int64_t first, int64_t end) {
  const DefaultFloatMode mode;
  return total_of_runs(job, runs, first, end);
}

Cell find_on_host(const Job& job, const Rows& rows, const Totals& totals, Sought sought) {
  int64_t order = batch_of(totals, sought);
  if (order == nowhere) {
    return {};
  }
  for (const int piece : {1024, 128}) {
    order = narrow_down(job, rows, totals, sought, order, piece);
  }
  const Runs cells(rows, 1, false);
  with_form(job.form, [&](auto form) {
    while (order + 1 < cells.count() &&
           !one::is_sought<form()>(job, totals, sought, cells.start(order))) {
      ++order;
    }
  });
  return one::cell_at(job, cells.start(order));
}

} // namespace blockwise::detail::comparing
