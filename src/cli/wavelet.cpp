#include "cli/commands.hpp"
#include "cli/slabs.hpp"

#include <blockwise/wavelet.hpp>

namespace blockwise::cli {

void transform_file(const Paths& paths, int block_edge, bool inverse) {
  const detail::NpyReader input(paths.input);
  const std::size_t rank = input.layout().extents.size();
  const BlockShape shape = rank == 1   ? BlockShape{block_edge}
                           : rank == 2 ? BlockShape{block_edge, block_edge}
                                       : BlockShape{block_edge, block_edge, block_edge};
  NpyOutput output(paths.output, input.layout());
  // The transform itself refuses a bad edge.
  with_slabs(input.layout(), std::clamp(block_edge, 1, detail::longest_line),
             [&](const auto& slabs) {
               slabs.for_each("transforming", [&](const auto& slab) {
                 input.read(slab.first, slab.count, slab.values.data());
                 if (inverse) {
                   inverse_wavelet(Exec(), slab.values, shape);
                 } else {
                   forward_wavelet(Exec(), slab.values, shape);
                 }
                 Exec().fence();
                 output.write(slab);
               });
             });
  output.commit();
}

} // namespace blockwise::cli
