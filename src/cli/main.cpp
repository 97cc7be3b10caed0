#include "cli/commands.hpp"
#include "cli/file_options.hpp"
#include "cli/print.hpp"

#include <blockwise/version.hpp>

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

/// Newer versions of CLI11 would read a decimal comma, as in 1,5, as nothing.
std::string without_separators(const std::string& value) {
  return value.find_first_of(",'_") == std::string::npos ? "" : value + " is not a plain number";
}

/// CLI11 would read 016 as octal.
std::string without_leading_zeros(const std::string& value) {
  return value.substr(
      std::min(value.find_first_not_of('0'), value.size() - std::size_t(!value.empty())));
}

template <class Value>
CLI::Option* add_value(CLI::App& command, const char* name, Value& value, const char* help) {
  CLI::Option* option = command.add_option(name, value, help)->check(not_empty);
  return std::is_assignable_v<Value&, std::string> ? option : option->check(without_separators);
}

/// Holds the values of the options, and runs the subcommand that is named.
class CommandLine {
public:
  CommandLine() {
    m_app.set_version_flag("--version", to_string(build_info()));
    m_app.require_subcommand(0, 1);
    add_compress();
    add_decompress();
    add_compare();
    add_survey();
    add_wavelet();
    add_info();
    add_hdf5_options();
  }

  /// Returns the exit status.
  int run(int argc, char** argv) {
    try {
      m_app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return m_app.exit(request);
    }
    if (m_app.get_subcommands().empty()) {
      throw std::runtime_error("name a subcommand: compress, decompress, compare, survey, wavelet, "
                               "info or hdf5-options (see --help)");
    }
    return m_status;
  }

private:
  CLI::App& add_command(const char* name, const char* help, const char* input) {
    CLI::App& command = *m_app.add_subcommand(name, help);
    add_value(command, input, m_input, "File to read")->required();
    return command;
  }

  void add_raw_options(CLI::App& command) {
    auto* shape =
        add_value(command, "--shape", m_shape, "Extents of a raw file, as in 100,500,500");
    auto* dtype = add_value(command, "--dtype", m_dtype, "Its type, as in float32 or >f8");
    shape->needs(dtype);
    dtype->needs(shape);
    command.add_option("--order", m_order, "C if its last index is the fastest (default), or F")
        ->check(CLI::IsMember({"C", "F"}))
        ->needs(shape);
  }

  /// Returns the option for the block edge.
  CLI::Option* add_array_output(CLI::App& command, const char* block_help) {
    add_value(command, "OUT", m_output, "File to write")->required();
    command
        .add_option("--format", m_format,
                    "Of OUT; by default raw for .raw, .bin, .dat, .f32, .f64 and .d64, or else npy")
        ->check(CLI::IsMember({"npy", "raw", "volume"}));
    return add_value(command, "--block", m_block_edge, block_help)
        ->transform(without_leading_zeros);
  }

  void add_fill(CLI::App& command) {
    add_value(command, "--fill", m_fill, "Value that marks missing data, kept exactly");
  }
  void add_json(CLI::App& command) { command.add_flag("--json", m_json, "Print JSON"); }

  [[nodiscard]] Files files() const {
    return {m_input, m_output,
            m_shape.empty() ? std::nullopt : std::optional(parse_raw(m_shape, m_dtype, m_order)),
            parse_format(m_format, m_output, m_block_edge)};
  }
  [[nodiscard]] std::optional<FillValue> fill() const {
    return m_fill ? std::optional(FillValue{*m_fill}) : std::nullopt;
  }

  void add_compress() {
    auto& command = add_command("compress", "Compress an array to a .bwz file", "IN");
    add_value(command, "OUT", m_output, "File to write")->required();
    auto& accuracy = *command.add_option_group("Accuracy")->require_option(1);
    const auto* absolute =
        add_value(accuracy, "--abs", m_setting, "Largest error of any value; 0 is lossless");
    const auto* relative =
        add_value(accuracy, "--rel", m_setting, "The same, as a fraction of the value range");
    const auto* lattice = add_value(accuracy, "--lattice", m_setting,
                                    "As --abs, and compressing the result again changes nothing");
    add_value(accuracy, "--psnr", m_setting,
              "Peak signal-to-noise ratio in dB, with no pointwise bound");
    add_fill(command);
    add_raw_options(command);
    command.callback([this, absolute, relative, lattice] {
      compress_file(files(),
                    *absolute   ? Accuracy(AbsoluteError{m_setting})
                    : *relative ? Accuracy(RelativeError{m_setting})
                    : *lattice  ? Accuracy(LatticeError{m_setting})
                                : Accuracy(Psnr{m_setting}),
                    fill());
    });
  }

  void add_decompress() {
    auto& command = add_command("decompress", "Restore a .bwz file to an array", "IN");
    const auto* block = add_array_output(command, "Block edge of a volume file; 32 by default");
    add_value(command, "--region", m_region, "Only this box, as in 0:64,10:20,:");
    command.callback([this, block] {
      if (*block && m_format != "volume") {
        throw std::runtime_error("--block requires --format volume");
      }
      decompress_file(files(), m_region);
    });
  }

  void add_compare() {
    auto& command =
        add_command("compare", "Exit with 0 if two arrays match, or else 1", "EXPECTED");
    add_value(command, "ACTUAL", m_actual, "File to hold against it")->required();
    auto* atol = add_value(command, "--atol", m_tolerance.atol, "Allowed difference");
    auto* rtol = add_value(command, "--rtol", m_tolerance.rtol, "Plus this times |expected|");
    const auto* ulps = add_value(command, "--ulps", m_ulps.distance, "Allowed distance in ulps")
                           ->transform(without_leading_zeros)
                           ->excludes(atol)
                           ->excludes(rtol);
    command.add_flag("--equal-nan", m_equal_nan, "A NaN matches a NaN");
    add_value(command, "--plot", m_output, "Draw a slice of both and their difference to this PNG");
    add_json(command);
    add_raw_options(command);
    command.callback([this, atol, rtol, ulps] {
      const Criterion criterion = *ulps            ? Criterion(m_ulps)
                                  : *atol || *rtol ? Criterion(m_tolerance)
                                                   : Criterion(Exact());
      const Verdict verdict =
          compare_files(files(), m_actual, criterion, m_equal_nan ? Nans::equal : Nans::differ);
      print_verdict(verdict, m_json);
      m_status = verdict.comparison.passed ? 0 : 1;
    });
  }

  void add_survey() {
    auto& command = add_command("survey", "Tabulate ratio, error and speed over bounds", "FILE");
    add_fill(command);
    add_json(command);
    add_raw_options(command);
    command.callback([this] { print_survey(survey_file(files(), fill()), m_json); });
  }

  void add_wavelet() {
    auto& command = add_command("wavelet", "Apply the block wavelet to an array", "IN");
    add_array_output(command, "Block edge: a power of two from 8 to 256")->required();
    command.add_flag("--inverse", m_inverse, "Undo the transform");
    add_raw_options(command);
    command.callback([this] { transform_file(files(), m_block_edge, m_inverse); });
  }

  void add_info() {
    auto& command = add_command("info", "Describe a file", "FILE");
    add_json(command);
    add_raw_options(command);
    command.callback([this] { print_info(Input(m_input, files().raw), m_json); });
  }

  void add_hdf5_options() {
    auto& command = *m_app.add_subcommand("hdf5-options", "Print the settings of the HDF5 filter");
    add_value(command, "--abs", m_setting, "Largest error of any value; 0 is lossless")->required();
    command.add_flag("--write-once", m_write_once,
                     "Smaller, but errors add up unless each chunk is written whole");
    add_json(command);
    command.callback([this] { print_hdf5_options(m_setting, m_write_once, m_json); });
  }

  CLI::App m_app{"Compresses simulation fields within a guaranteed error, and compares arrays.",
                 "blockwise"};
  std::string m_input;
  std::string m_actual;
  std::string m_output;
  std::string m_shape;
  std::string m_dtype;
  std::string m_order;
  std::string m_format;
  std::optional<std::string> m_region;
  std::optional<double> m_fill;
  double m_setting = 0;
  Tolerance m_tolerance{0};
  Ulps m_ulps{0};
  int m_block_edge = 32;
  bool m_equal_nan = false;
  bool m_inverse = false;
  bool m_json = false;
  bool m_write_once = false;
  int m_status = 0;
};

/// A path may hold any character, and the message must stay one line.
void report(std::string message) {
  const std::string_view library_prefix = "blockwise::";
  if (message.starts_with(library_prefix)) {
    message.erase(0, library_prefix.size());
  }
  std::replace_if(message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, '?');
  std::cerr << "blockwise: " << message << '\n';
}

} // namespace
} // namespace blockwise::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN); // a file size limit then shows as a failed write
  try {
    return blockwise::cli::CommandLine().run(argc, argv);
  } catch (const std::bad_alloc&) {
    blockwise::cli::report("out of memory");
  } catch (const std::exception& error) {
    blockwise::cli::report(error.what());
  }
  return 2;
}
