#include <blockwise/mpi/compare.hpp>

#include "backend/float_mode.hpp"
#include "compare/comparer.hpp"
#include "mpi/mpi_type.hpp"

#include <blockwise/detail/mpi/communicator.hpp>

#include <numeric>

namespace blockwise::detail {
namespace comparing {
namespace {

constexpr int bits_per_axis = 3;
static_assert(highest_view_rank == 1 << bits_per_axis);

/// The axes of a part from the fastest in memory, in the low bits. The parts may differ, since an
/// axis of extent 1 can have any stride. So the bits above make the most telling part the greatest.
int64_t ballot_on_order(const ArrayShape& shape, bool is_layout_left) {
  std::vector<int> axes(shape.rank);
  std::iota(axes.begin(), axes.end(), 0);
  const auto key = [&](int axis) {
    return std::tuple(shape.strides[axis], shape.extents[axis] > 1, is_layout_left ? axis : -axis);
  };
  std::ranges::sort(axes, [&](int a, int b) { return key(a) < key(b); });
  int64_t ballot = 0;
  for (int i = 0; i < shape.rank; ++i) {
    ballot += int64_t(axes[i]) << (bits_per_axis * i);
    ballot += int64_t(shape.extents[i] > 1) << (bits_per_axis * highest_view_rank);
  }
  return shape.span() > 0 ? ballot : -1;
}

struct Part {
  Summary summary;
  int64_t order = -1;

  void add(const Part& other) {
    summary.add(other.summary, [&](const Spot& a, const Spot& b) {
      for (int i = a.rank; i-- > 0;) {
        const int64_t axis = order >> (bits_per_axis * i) & (highest_view_rank - 1);
        if (a.index[axis] != b.index[axis]) {
          return a.index[axis] < b.index[axis];
        }
      }
      return false;
    });
  }
};

/// MPI does not align its copies for a long double.
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void merge_parts(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  const DefaultFloatMode mode;
  for (int i = 0; i < *count; ++i) {
    char* result = static_cast<char*>(later) + i * sizeof(Part);
    Part merged;
    Part other;
    std::memcpy(&merged, static_cast<char*>(earlier) + i * sizeof(Part), sizeof(Part));
    std::memcpy(&other, result, sizeof(Part));
    merged.add(other);
    std::memcpy(result, &merged, sizeof(Part));
  }
}

/// One rank has the result first, as an all-reduce need not round alike on all.
Summary merged_over(const Communicator& communicator, Part own) {
  MPI_Comm ranks = communicator.get();
  communicator.check(MPI_Allreduce(MPI_IN_PLACE, &own.order, 1, MPI_INT64_T, MPI_MAX, ranks));
  const MpiType<Part> type;
  MPI_Op merge = MPI_OP_NULL;
  communicator.check(MPI_Op_create(merge_parts, 0, &merge));
  Part whole;
  const int code = MPI_Reduce(&own, &whole, 1, type.get(), merge, 0, ranks);
  MPI_Op_free(&merge);
  communicator.check(code);
  communicator.check(MPI_Bcast(&whole, 1, type.get(), 0, ranks));
  return whole.summary;
}

} // namespace
} // namespace comparing

template <class Exec>
Comparison compare_parts(const Exec& exec, MPI_Comm communicator, const Criterion& criterion,
                         Nans nans, bool is_layout_left,
                         const std::function<void(const TakePart&)>& give_part) {
  const Communicator ranks("compare", communicator);
  comparing::Part own;
  std::ostringstream arguments;
  ranks.together([&] {
    comparing::Comparer comparer(criterion, nans);
    give_part([&](const auto& expected, const auto& actual, const PerAxis& origin) {
      comparer.add(exec, expected, actual, origin);
      own = {comparer.summary(), comparing::ballot_on_order(expected.shape, is_layout_left)};
      arguments << facts_of(expected.type).name << " and " << facts_of(actual.type).name
                << " of rank " << expected.shape.rank << ", " << criterion
                << (nans == Nans::equal ? ", NaNs equal" : "");
    });
  });
  ranks.require_same(arguments.str());
  return comparing::report_on(comparing::merged_over(ranks, own), criterion);
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template Comparison compare_parts(const Space&, MPI_Comm, const Criterion&, Nans, bool,          \
                                    const std::function<void(const TakePart&)>&);
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
