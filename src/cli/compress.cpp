#include "cli/commands.hpp"
#include "cli/region.hpp"
#include "cli/slabs.hpp"
#include "cli/stream_file.hpp"

#include <blockwise/compress.hpp>

#include <filesystem>

namespace blockwise::cli {
namespace {

/// The layers that make whole blocks of a field with this many axes of any length.
std::int64_t block_layers(const detail::ArrayLayout& layout) {
  const auto axes =
      std::count_if(layout.extents.begin(), layout.extents.end(), [](auto n) { return n > 1; });
  return axes == 3   ? detail::CubeShape<float>::z
         : axes == 2 ? detail::SheetShape::z
                     : detail::SheetShape::cells;
}

void refuse_to_replace_input(const Paths& paths) {
  std::error_code no_output_yet;
  if (std::filesystem::equivalent(paths.input, paths.output, no_output_yet)) {
    throw Error("the output " + paths.output + " is the input file");
  }
}

} // namespace

void compress_file(const Paths& paths, Accuracy accuracy, std::optional<FillValue> fill) {
  const detail::NpyReader input(paths.input);
  const detail::ArrayLayout& layout = input.layout();
  refuse_to_replace_input(paths);
  Output output(paths.output);
  detail::ContainerWriter container(
      layout.extents, layout.fortran_order,
      [&](std::uint64_t offset, std::uint64_t bytes, const void* source) {
        output.write(offset, bytes, source);
      });
  with_slabs(layout, block_layers(layout), [&](const auto& slabs) {
    if (accuracy.mode != Mode::absolute && !slabs.single()) {
      accuracy.range = ValueRange();
      slabs.for_each("finding the range", [&](const auto& slab) {
        input.read(slab.first, slab.count, slab.values.data());
        accuracy.range = merge(*accuracy.range, value_range(Exec(), slab.values, fill));
      });
    }
    slabs.for_each("compressing", [&](const auto& slab) {
      input.read(slab.first, slab.count, slab.values.data());
      const auto stream = compress(Exec(), slab.values, accuracy, fill);
      container.add(slab.origin, stream.data(), stream.size());
    });
  });
  container.finish();
  output.commit();
}

void decompress_file(const Paths& paths, const std::optional<std::string>& region_text) {
  detail::InputFile input(paths.input);
  detail::ArrayLayout layout = layout_of(read_stream_file("decompress", input));
  if (layout.extents.size() > 3) {
    throw Error(paths.input + " holds an array of rank " + std::to_string(layout.extents.size()) +
                "; a field has rank 1 to 3");
  }
  const Region region =
      region_text ? parse_region(*region_text, layout.extents)
                  : Region{std::vector<std::int64_t>(layout.extents.size()), layout.extents};
  layout.extents = region.extents;
  refuse_to_replace_input(paths);
  NpyOutput output(paths.output, layout);
  with_slabs(layout, block_layers(layout), [&](const auto& slabs) {
    const Kokkos::View<const std::uint8_t*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> stream(
        input.map(), input.size());
    Compressor plan(Exec(), slabs.first().values);
    slabs.for_each("decompressing", [&](const auto& slab) {
      Origin origin(0);
      std::transform(region.origin.begin(), region.origin.end(), slab.origin.begin(),
                     origin.indices.begin(), std::plus<>());
      plan.decompress(stream, slab.values, origin);
      output.write(slab);
    });
  });
  output.commit();
}

} // namespace blockwise::cli
