#include "cli/commands.hpp"
#include "cli/file_options.hpp"
#include "cli/region.hpp"
#include "cli/runtime.hpp"
#include "cli/slabs.hpp"

#include <blockwise/error.hpp>

namespace blockwise::cli {

void decompress_file(const Files& files, const std::optional<std::string>& region_text) {
  const Input input(files.input, files.raw);
  if (!input.stream_info()) {
    throw Error(files.input + " is not a Blockwise stream, but a " + input.format() + " file");
  }
  input.protect_from(files.output);
  check_ending(files.output, Content::array);
  ArrayInfo info = input.info();
  detail::PerAxis start{};
  if (region_text) {
    const Region region = parse_region(*region_text, info.extents);
    std::ranges::copy(region.origin, start.begin());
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
