// The subcommands. Each throws on failure.
#pragma once

#include "cli/input.hpp"

#include <blockwise/accuracy.hpp>
#include <blockwise/comparison.hpp>
#include <blockwise/detail/io/format.hpp>

namespace blockwise::cli {

struct Files {
  std::string input;
  std::string output;
  std::optional<ArrayInfo> raw;                     ///< what an input without a header holds
  detail::FileFormat format{detail::FileKind::npy}; ///< of an array that is written
};

void compress_file(const Files& files, Accuracy accuracy, std::optional<FillValue> fill);
void decompress_file(const Files& files, const std::optional<std::string>& region);
void transform_file(const Files& files, int block_edge, bool inverse);

struct SurveyRow {
  double fraction; ///< of the value range
  double bound;
  double ratio;
  double largest_error;
  double psnr;
  double compress_speed; ///< in bytes of the array a second
  double decompress_speed;
};

std::vector<SurveyRow> survey_file(const Files& files, std::optional<FillValue> fill);

/// What the colours of a picture stand for.
struct Plotted {
  std::vector<std::int64_t> index; ///< of the slice; -1 along its two axes
  double low;
  double high;
  double largest_difference;
};

struct Verdict {
  Comparison comparison;
  std::optional<Plotted> plot;
};

/// `files.input` is the expected array, and `files.output`, unless empty, a picture to draw.
Verdict compare_files(const Files& files, const std::string& actual, const Criterion& criterion,
                      Nans nans);

} // namespace blockwise::cli
