#include "cli/commands.hpp"
#include "cli/file_options.hpp"
#include "cli/plot.hpp"
#include "cli/runtime.hpp"
#include "cli/slabs.hpp"
#include "compare/comparer.hpp"

#include <blockwise/error.hpp>

namespace blockwise::cli {

Verdict compare_files(const Files& files, const std::string& actual_path,
                      const Criterion& criterion, Nans nans) {
  detail::comparing::Comparer comparer(criterion, nans);
  const Input expected(files.input, files.raw);
  const Input actual(actual_path, files.raw);
  const ArrayInfo& info = expected.info();
  if (info.extents != actual.info().extents) {
    throw Error(expected.path() + " is " + detail::extents_text(info.extents) + ", but " +
                actual.path() + " is " + detail::extents_text(actual.info().extents));
  }
  expected.require_rank(0, detail::highest_view_rank);
  for (const Input* input : {&expected, &actual}) {
    if (std::holds_alternative<Ulps>(criterion) && input->info().type == DType::float16) {
      throw Error(input->path() + " holds float16, whose ulps --ulps cannot count; use --rtol");
    }
  }
  std::optional<Output> picture;
  if (!files.output.empty()) {
    expected.protect_from(files.output);
    actual.protect_from(files.output);
    check_ending(files.output, Content::picture);
    if (info.size() == 0) {
      throw Error("the arrays are empty, so --plot has nothing to draw");
    }
    picture.emplace(files.output);
  }

  const QuietKokkos kokkos;
  const auto slabs_of = [&](const Input& input) {
    return Slabs(info, input.type(), block_grain(info),
                 std::max(bytes_of(expected.type()), bytes_of(actual.type())));
  };
  const Slabs expected_slabs = slabs_of(expected);
  const Slabs actual_slabs = slabs_of(actual);
  expected_slabs.for_each("comparing", [&](std::int64_t number) {
    const Slab slab = expected_slabs.read(number, expected);
    comparer.add(Exec(), slab.constant(), actual_slabs.read(number, actual).constant(),
                 slab.origin);
  });
  Verdict verdict{comparer.report(), std::nullopt};
  if (picture) {
    verdict.plot = plot_slice(*picture, expected, actual, verdict.comparison);
    picture->commit();
  }
  return verdict;
}

} // namespace blockwise::cli
