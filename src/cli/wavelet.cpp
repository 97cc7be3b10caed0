#include "cli/commands.hpp"
#include "cli/file_options.hpp"
#include "cli/runtime.hpp"
#include "cli/slabs.hpp"

#include <blockwise/detail/wavelet/transform.hpp>

namespace blockwise::cli {

void transform_file(const Files& files, int block_edge, bool inverse) {
  const Input input(files.input, files.raw);
  input.require_field();
  input.require_rank(1, 3);
  check_ending(files.output, Content::array);
  const std::vector<int> axes = coded_axes(input.info());
  const BlockShape shape = axes.size() == 1   ? BlockShape{block_edge}
                           : axes.size() == 2 ? BlockShape{block_edge, block_edge}
                                              : BlockShape{block_edge, block_edge, block_edge};
  const auto way = inverse ? detail::Direction::inverse : detail::Direction::forward;
  detail::PerAxis grain;
  grain.fill(std::clamp(block_edge, 1, detail::longest_line)); // the transform refuses a bad edge
  const QuietKokkos kokkos;
  ArrayOutput output(files.output, files.format, input.info());
  const Slabs slabs(input.info(), input.type(), grain);
  slabs.for_each("transforming", [&](std::int64_t number) {
    const Slab slab = slabs.read(number, input);
    with_real(input.type(), [&](auto zero) {
      using T = decltype(zero);
      for_each_field<T>(slab, axes, [&](const auto& /*origin*/, const auto& field) {
        detail::Wavelet<Exec, T>::of_field(Exec(), way, field, shape);
      });
    });
    Exec().fence();
    output.write(slab);
  });
  output.commit();
}

} // namespace blockwise::cli
