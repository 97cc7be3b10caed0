#include "cli/commands.hpp"
#include "cli/file_coder.hpp"
#include "compare/comparer.hpp"

namespace blockwise::cli {
namespace {

template <class T> detail::TypedArray<const void> typed(const FieldRef<T>& field) {
  detail::ArrayShape shape{field.rank};
  std::copy_n(field.extents.begin(), field.rank, shape.extents.begin());
  std::copy_n(field.strides.begin(), field.rank, shape.strides.begin());
  return {field.data, dtype_of<T>, shape};
}

/// One bound of a survey, while the file passes.
struct Trial {
  double fraction;
  ContainerWriter container;
  detail::comparing::Comparer comparer{Exact(), Nans::equal};
  double compress_seconds = 0;
  double decompress_seconds = 0;
};

template <class T> std::vector<SurveyRow> survey(FileCoder<T> coder, const ArrayInfo& info) {
  const ValueRange range = coder.range();
  std::vector<Trial> trials;
  for (const double fraction : {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6}) {
    trials.push_back({fraction, coder.container([](auto... /*discarded*/) {})});
  }
  std::vector<T> memory;
  coder.for_each("surveying", [&](const PerAxis& origin, const FieldRef<T>& field) {
    memory.resize(std::max<std::size_t>(memory.size(), typed(field).shape.span()));
    FieldRef<T> restored = field;
    restored.data = memory.data();
    for (Trial& trial : trials) {
      Kokkos::Timer timer;
      coder.compress(origin, field, RelativeError{trial.fraction, range}, trial.container);
      trial.compress_seconds += timer.seconds();
      timer.reset();
      coder.restore(restored);
      trial.decompress_seconds += timer.seconds();
      trial.comparer.add(Exec(), typed(field), typed(restored), {});
    }
  });
  const double bytes = double(info.size()) * sizeof(T);
  const long double width = static_cast<long double>(range.high()) - range.low();
  std::vector<SurveyRow> rows;
  for (Trial& trial : trials) {
    const Comparison error = trial.comparer.report();
    // The peak is the compressor's range, which also leaves out a fill value that was named.
    const double psnr = error.rmse > 0 ? double(20 * std::log10(width / error.rmse)) : HUGE_VAL;
    rows.push_back({trial.fraction, double(trial.fraction * width),
                    bytes / double(trial.container.finish()), error.absolute.max, psnr,
                    bytes / trial.compress_seconds, bytes / trial.decompress_seconds});
  }
  return rows;
}

} // namespace

std::vector<SurveyRow> survey_file(const Files& files, Fill fill) {
  const Input input(files.input, files.raw);
  std::vector<SurveyRow> rows;
  with_coder(input, fill, [&](auto coder) { rows = survey(std::move(coder), input.info()); });
  return rows;
}

} // namespace blockwise::cli
