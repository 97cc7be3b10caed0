#include "cli/commands.hpp"
#include "cli/file_coder.hpp"
#include "cli/file_options.hpp"
#include "compress/block/tolerance.hpp"

#include <blockwise/error.hpp>

namespace blockwise::cli {

void compress_file(const Files& files, Accuracy accuracy, Fill fill) {
  const Input input(files.input, files.raw);
  input.protect_from(files.output);
  if (input.stream_info()) {
    throw Error(files.input + " is compressed already, and a second error would add to its first");
  }
  check_ending(files.output, Content::stream);
  with_coder(input, fill, [&](auto coder) {
    Output output(files.output);
    auto container = coder.container([&](auto... arguments) { output.write(arguments...); });
    if (detail::needs_range(accuracy.mode) && !coder.is_one_field()) {
      accuracy.range = coder.range();
    }
    coder.for_each("compressing", [&](const PerAxis& origin, const auto& field) {
      coder.compress(origin, field, accuracy, container);
    });
    container.finish();
    output.commit();
  });
}

} // namespace blockwise::cli
