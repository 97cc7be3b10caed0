#include "cli/commands.hpp"
#include "cli/region.hpp"
#include "cli/runtime.hpp"
#include "cli/slabs.hpp"
#include "compare/comparer.hpp"
#include "compress/format/container.hpp"

#include <blockwise/detail/compress/codec.hpp>
#include <blockwise/error.hpp>

namespace blockwise::cli {
namespace {

using detail::ContainerWriter;
using detail::FieldRef;
using detail::PerAxis;
using Fill = std::optional<FillValue>;

/// Compresses the fields that a file's slabs are made of.
template <class T> class FileCoder {
public:
  FileCoder(const Input& input, const Fill& fill)
      : m_input(input), m_fill(fill), m_axes(coded_axes(input.info())),
        m_slabs(input.info(), dtype_of<T>, block_grain(input.info())) {}

  [[nodiscard]] bool is_one_field() const {
    return m_slabs.count() <= 1 && m_input.info().extents.size() <= 3;
  }

  /// Calls `visit(origin, field)`, with the codec planned for that field. An empty array is one
  /// empty field, which carries the accuracy into the stream.
  template <class Visit> void for_each(const char* label, const Visit& visit) {
    const auto planned = [&](const PerAxis& origin, const FieldRef<T>& field) {
      if (!m_codec || field.extents != m_planned) {
        m_codec.emplace(Exec(), field.as_const());
        m_planned = field.extents;
        m_stream.reset(new std::uint8_t[m_capacity = max_stream_bytes(field.as_const())]);
      }
      visit(origin, field);
    };
    if (m_slabs.count() == 0) {
      planned({}, {nullptr, 1, {0, 1, 1}});
    }
    m_slabs.for_each(label, [&](std::int64_t number) {
      for_each_field<T>(m_slabs.read(number, m_input), m_axes, planned);
    });
  }

  ValueRange range() {
    ValueRange range;
    for_each("finding the range", [&](const PerAxis& /*origin*/, const FieldRef<T>& field) {
      range = merge(range, m_codec->value_range(field.as_const(), m_fill));
    });
    return range;
  }

  [[nodiscard]] ContainerWriter container(ContainerWriter::Put put) const {
    return {m_input.info().extents, m_input.info().order == Order::fortran, std::move(put)};
  }

  void compress(const PerAxis& origin, const FieldRef<T>& field, const Accuracy& accuracy,
                ContainerWriter& container) {
    const std::uint64_t bytes =
        m_codec->compress(field.as_const(), accuracy, m_fill, {m_stream.get(), m_capacity});
    container.add({origin.begin(), origin.end()}, m_stream.get(), bytes, m_axes);
  }

  /// Restores the field that was compressed last.
  void restore(const FieldRef<T>& field) {
    m_codec->decompress({m_stream.get(), m_capacity}, field, std::nullopt);
  }

private:
  const Input& m_input;
  Fill m_fill;
  std::vector<int> m_axes;
  Slabs m_slabs;
  std::optional<detail::Codec<Exec, T>> m_codec;
  std::array<std::int64_t, 3> m_planned{};
  std::unique_ptr<std::uint8_t[]> m_stream;
  std::uint64_t m_capacity = 0;
};

template <class Work> void with_coder(const Input& input, const Fill& fill, const Work& work) {
  input.require_field();
  input.require_rank(1, detail::highest_rank);
  const QuietKokkos kokkos;
  with_real(input.type(), [&](auto zero) { work(FileCoder<decltype(zero)>(input, fill)); });
}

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
  const double width = range.high() - range.low();
  std::vector<SurveyRow> rows;
  for (Trial& trial : trials) {
    const Comparison error = trial.comparer.report();
    // The peak is the compressor's range, which also leaves out a fill value that was named.
    const double psnr = error.rmse > 0 ? 20 * std::log10(width / error.rmse) : HUGE_VAL;
    rows.push_back({trial.fraction, trial.fraction * width,
                    bytes / double(trial.container.finish()), error.absolute.max, psnr,
                    bytes / trial.compress_seconds, bytes / trial.decompress_seconds});
  }
  return rows;
}

} // namespace

void compress_file(const Files& files, Accuracy accuracy, Fill fill) {
  const Input input(files.input, files.raw);
  input.protect_from(files.output);
  if (input.stream_info()) {
    throw Error(files.input + " is compressed already, and a second error would add to its first");
  }
  with_coder(input, fill, [&](auto coder) {
    Output output(files.output);
    auto container = coder.container([&](auto... arguments) { output.write(arguments...); });
    if (accuracy.mode != Mode::absolute && !coder.is_one_field()) {
      accuracy.range = coder.range();
    }
    coder.for_each("compressing", [&](const PerAxis& origin, const auto& field) {
      coder.compress(origin, field, accuracy, container);
    });
    container.finish();
    output.commit();
  });
}

std::vector<SurveyRow> survey_file(const Files& files, Fill fill) {
  const Input input(files.input, files.raw);
  std::vector<SurveyRow> rows;
  with_coder(input, fill, [&](auto coder) { rows = survey(std::move(coder), input.info()); });
  return rows;
}

void decompress_file(const Files& files, const std::optional<std::string>& region_text) {
  const Input input(files.input, files.raw);
  if (!input.stream_info()) {
    throw Error(files.input + " is not a Blockwise stream, but a " + input.format() + " file");
  }
  input.protect_from(files.output);
  ArrayInfo info = input.info();
  PerAxis start{};
  if (region_text) {
    const Region region = parse_region(*region_text, info.extents);
    std::copy(region.origin.begin(), region.origin.end(), start.begin());
    info.extents = region.extents;
  }
  const QuietKokkos kokkos;
  ArrayOutput output(files.output, files.format, info);
  const Slabs slabs(info, info.type, block_grain(input.info()));
  slabs.for_each("decompressing", [&](std::int64_t number) {
    const Slab slab = slabs[number];
    input.read(detail::shifted(start, slab.origin), slab.values);
    output.write(slab);
  });
  output.commit();
}

} // namespace blockwise::cli
