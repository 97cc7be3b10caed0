#include "cli/commands.hpp"

#include <blockwise/config.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <iostream>

namespace blockwise::cli {
namespace {

/// CLI11 would read an empty value, as from an unset shell variable, as zero or as absent.
std::string not_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

/// CLI11 would read 016 as octal.
std::string without_leading_zeros(const std::string& value) {
  return value.substr(
      std::min(value.find_first_not_of('0'), value.size() - std::size_t(!value.empty())));
}

template <class Value>
CLI::Option* add_value(CLI::App& command, const char* name, Value& value, const char* help) {
  return command.add_option(name, value, help)->check(not_empty);
}

CLI::App& add_file_command(CLI::App& app, const char* name, const char* help, Paths& paths) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_value(command, "IN", paths.input, "File to read")->required();
  add_value(command, "OUT", paths.output, "File to write")->required();
  return command;
}

int run(int argc, char** argv) {
  CLI::App app("Compresses simulation fields within a guaranteed error.", "blockwise");
  app.set_version_flag("--version", "blockwise " BLOCKWISE_VERSION);
  app.require_subcommand(0, 1);
  Paths paths;

  auto& compress = add_file_command(app, "compress", "Compress a .npy file to a .bwz file", paths);
  auto& accuracy = *compress.add_option_group("Accuracy")->require_option(1);
  double setting = 0;
  std::optional<double> fill;
  const auto* absolute =
      add_value(accuracy, "--abs", setting, "Largest error of any value; 0 is lossless");
  const auto* relative =
      add_value(accuracy, "--rel", setting, "The same, as a fraction of the value range");
  add_value(accuracy, "--psnr", setting,
            "Peak signal-to-noise ratio in dB, with no pointwise bound");
  add_value(compress, "--fill", fill, "Value that marks missing data, kept exactly");
  compress.callback([&] {
    compress_file(paths,
                  *absolute   ? Accuracy(AbsoluteError{setting})
                  : *relative ? Accuracy(RelativeError{setting})
                              : Accuracy(Psnr{setting}),
                  fill ? std::optional(FillValue{*fill}) : std::nullopt);
  });

  auto& decompress =
      add_file_command(app, "decompress", "Restore a .bwz file to a .npy file", paths);
  std::optional<std::string> region;
  add_value(decompress, "--region", region, "Only this box, as in 0:64,10:20,:");
  decompress.callback([&] { decompress_file(paths, region); });

  auto& wavelet = add_file_command(app, "wavelet", "Apply the block wavelet to a .npy file", paths);
  int block_edge = 0;
  bool inverse = false;
  add_value(wavelet, "--block", block_edge, "Block edge: a power of two from 8 to 256")
      ->required()
      ->transform(without_leading_zeros);
  wavelet.add_flag("--inverse", inverse, "Undo the transform");
  wavelet.callback([&] { transform_file(paths, block_edge, inverse); });

  auto& info = *app.add_subcommand("info", "Describe a .bwz or .npy file");
  bool as_json = false;
  add_value(info, "FILE", paths.input, "File to describe")->required();
  info.add_flag("--json", as_json, "Print JSON");
  info.callback([&] { describe_file(paths.input, as_json); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  if (app.get_subcommands().empty()) {
    throw std::runtime_error(
        "name a subcommand: compress, decompress, wavelet or info (see --help)");
  }
  return 0;
}

/// A path may hold any character, and the message must stay one line.
void report(std::string message) {
  const std::string_view library_prefix = "blockwise::";
  if (message.rfind(library_prefix, 0) == 0) {
    message.erase(0, library_prefix.size());
  }
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, '?');
  std::cerr << "blockwise: " << message << '\n';
}

} // namespace
} // namespace blockwise::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN); // a file size limit then shows as a failed write
  try {
    return blockwise::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    blockwise::cli::report("out of memory");
  } catch (const std::exception& error) {
    blockwise::cli::report(error.what());
  }
  return 2;
}
