#include "compare/host_compare.hpp"

#include "backend/float_mode.hpp"
#include "backend/host_hints.hpp"
#include "compare/scalar_measure.hpp"

namespace blockwise::detail::comparing {
namespace {

constexpr int longest_batch = 8192;
constexpr int longest_copy = 2048;

/// Rows that are shorter than this fill vectors too badly where they lie.
constexpr int shortest_in_place = 32;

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
  Side(const Operand& operand, const Runs& runs, int64_t Place::*offset)
      : m_operand(operand), m_offset(offset), m_step(runs.step().*offset),
        m_row_step(runs.run_step().*offset) {}

  [[nodiscard]] Operand in_place(const Place& start) const {
    return {static_cast<const char*>(m_operand.data) +
                start.*m_offset * facts_of(m_operand.type).bytes,
            m_operand.type};
  }

  [[nodiscard]] Operand contiguous(const Place& start, int length, int rows) {
    if (m_step == 1 && (rows == 1 || m_row_step == length)) {
      return in_place(start);
    }
    with_type(m_operand.type, [&](auto zero) {
      using T = decltype(zero);
      gather(static_cast<const T*>(in_place(start).data), m_step, m_row_step, length, rows,
             reinterpret_cast<T*>(m_copy));
    });
    return {m_copy, m_operand.type};
  }

private:
  Operand m_operand;
  int64_t Place::*m_offset;
  int64_t m_step;
  int64_t m_row_step;
  alignas(host::cache_line) char m_copy[longest_copy * sizeof(ComplexParts<double>)];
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
  while (first < end) {
    const Place start = runs.start(first);
    const int length = runs.length_at(start);
    const bool in_place =
        is_dense(runs.step().expected, runs.step().actual) && length >= shortest_in_place;
    // Whole rows that follow one another make one batch.
    const int most_rows = next.in_row == 0 && next.order == length
                              ? (in_place ? longest_batch : longest_copy) / length
                              : 1;
    const auto rows = int(min<int64_t>(most_rows, min(runs.in_step(first), end - first)));
    job.expected = in_place ? expected.in_place(start) : expected.contiguous(start, length, rows);
    job.actual = in_place ? actual.in_place(start) : actual.contiguous(start, length, rows);
    const Patch patch =
        in_place ? Patch{length, rows, next.expected, next.actual} : Patch{length * rows, 1, 0, 0};
    tally_on_host(job, patch, totals.range, batch);
    totals.add(batch, start.order);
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
    if (one::batch_of(part, sought) != nowhere &&
        (part.first == nowhere) == (totals.first == nowhere) &&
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
    return {rows, 512, true};
  }
  const Offsets& step = rows.row().step;
  return {rows, is_dense(step.cell, step.source) ? longest_batch : longest_copy, false};
}

Totals total_on_host(const Job& job, const Runs& runs, int64_t first, int64_t end) {
  const DefaultFloatMode mode;
  return total_of_runs(job, runs, first, end);
}

Cell find_on_host(const Job& job, const Rows& rows, const Totals& totals, Sought sought) {
  int64_t order = one::batch_of(totals, sought);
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
