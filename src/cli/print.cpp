#include "cli/print.hpp"

#include "compress/job_setup.hpp"

#include <blockwise/error.hpp>
#include <blockwise/hdf5_filter.h>

#include <nlohmann/json.hpp>

#include <iomanip>
#include <iostream>

namespace blockwise::cli {
namespace {

using Json = nlohmann::ordered_json;

/// JSON has no number for what is not finite, and a null would compare as small.
template <class T> Json number(T value) {
  if (std::isfinite(double(value))) {
    return value;
  }
  return std::isnan(double(value)) ? "nan" : value > 0 ? "inf" : "-inf";
}

template <class T> Json number(std::complex<T> value) {
  return Json::array({number(value.real()), number(value.imag())});
}

Json json_of(const Norms& norms) {
  return {{"l1", number(norms.l1)}, {"l2", number(norms.l2)}, {"max", number(norms.max)}};
}

Json json_of(const std::optional<Difference>& cell) {
  const auto value = [](const Value& any) {
    return std::visit([](auto held) { return number(held); }, any);
  };
  return cell ? Json{{"index", cell->index},
                     {"expected", value(cell->expected)},
                     {"actual", value(cell->actual)}}
              : Json();
}

Json json_of(const Comparison& report) {
  const auto counts = [&](std::int64_t NonFinite::* count) {
    return Json{{"expected", report.in_expected.*count}, {"actual", report.in_actual.*count}};
  };
  return {{"passed", report.passed},
          {"size", report.size},
          {"differing", report.differing},
          {"mismatches", report.mismatches},
          {"absolute", json_of(report.absolute)},
          {"relative", json_of(report.relative)},
          {"rmse", number(report.rmse)},
          {"psnr", number(report.psnr)},
          {"ulps", number(report.ulps)},
          {"first", json_of(report.first)},
          {"worst", json_of(report.worst)},
          {"nans", counts(&NonFinite::nans)},
          {"infinities", counts(&NonFinite::infinities)}};
}

std::string slice_text(const Plotted& plot) {
  std::string text;
  for (const std::int64_t i : plot.index) {
    text += (text.empty() ? "" : ",") + (i < 0 ? ":" : std::to_string(i));
  }
  return text;
}

void finish() {
  if (!std::cout.flush()) {
    throw Error("cannot write to standard output");
  }
}

} // namespace

void print_info(const Input& input, bool as_json) {
  const ArrayInfo& array = input.info();
  Json facts{{"format", input.format()},
             {"dtype", name_of(array.type)},
             {"shape", array.extents},
             {"order", array.order == Order::fortran ? "F" : "C"},
             {"bytes", input.bytes()}};
  if (const auto stream = input.stream_info()) {
    const bool psnr = stream->mode == Mode::psnr;
    facts["version"] = stream->version;
    facts["ratio"] = double(array.size()) * bytes_of(array.type) / double(stream->bytes);
    facts["mode"] = std::array{"abs", "rel", "psnr", "lattice"}[int(stream->mode)];
    facts["setting"] = stream->setting;
    facts[psnr ? "rmse" : "bound"] = stream->bound;
    facts["boxes"] = stream->boxes;
    facts["blocks"] = stream->blocks;
  }
  if (as_json) {
    std::cout << facts.dump() << '\n';
  } else {
    for (const auto& fact : facts.items()) {
      const Json& value = fact.value();
      std::cout << std::left << std::setw(9) << fact.key()
                << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
    }
  }
  finish();
}

void print_verdict(const Verdict& verdict, bool as_json) {
  const std::optional<Plotted>& plot = verdict.plot;
  if (as_json) {
    Json facts = json_of(verdict.comparison);
    if (plot) {
      facts["plot"] = {{"slice", slice_text(*plot)},
                       {"low", plot->low},
                       {"high", plot->high},
                       {"difference", plot->largest_difference}};
    }
    std::cout << facts.dump() << '\n';
  } else {
    std::cout << verdict.comparison << '\n';
    if (plot) {
      std::cout << "plot      [" << slice_text(*plot) << "], values from " << plot->low << " to "
                << plot->high << ", differences to " << plot->largest_difference << '\n';
    }
  }
  finish();
}

void print_survey(const std::vector<SurveyRow>& rows, bool as_json) {
  if (as_json) {
    Json list = Json::array();
    for (const SurveyRow& row : rows) {
      list.push_back({{"rel", row.fraction},
                      {"abs", number(row.bound)},
                      {"ratio", row.ratio},
                      {"largest_error", number(row.largest_error)},
                      {"psnr", number(row.psnr)},
                      {"compress_mb_per_s", number(row.compress_speed / 1e6)},
                      {"decompress_mb_per_s", number(row.decompress_speed / 1e6)}});
    }
    std::cout << list.dump() << '\n';
  } else {
    std::cout
        << "--rel      --abs     ratio  largest error  PSNR dB  compress MB/s  restore MB/s\n";
    for (const SurveyRow& row : rows) {
      char line[128];
      std::snprintf(line, sizeof(line), "%5.0e %10.3e %9.1f %14.3e %8.1f %14.0f %13.0f\n",
                    row.fraction, row.bound, row.ratio, row.largest_error, row.psnr,
                    row.compress_speed / 1e6, row.decompress_speed / 1e6);
      std::cout << line;
    }
  }
  finish();
}

void print_hdf5_options(double bound, bool write_once, bool as_json) {
  detail::check_setting("hdf5-options", AbsoluteError{bound});
  std::array<unsigned, BLOCKWISE_HDF5_VALUES> values{};
  blockwise_hdf5_options(bound, write_once ? BLOCKWISE_HDF5_WRITE_ONCE : BLOCKWISE_HDF5_LATTICE,
                         values.data());
  if (as_json) {
    std::cout << Json{{"filter", BLOCKWISE_HDF5_FILTER}, {"cd_values", values}}.dump() << '\n';
  } else {
    const auto joined = [&](const std::string& separator) {
      std::string text;
      for (const unsigned value : values) {
        text += (text.empty() ? "" : separator) + std::to_string(value);
      }
      return text;
    };
    // After the filter come its flags, of which 0 makes it mandatory, and the number of values.
    std::cout << "h5repack  -f UD=" << BLOCKWISE_HDF5_FILTER << ",0," << values.size() << ','
              << joined(",") << "\nh5py      compression=" << BLOCKWISE_HDF5_FILTER
              << ", compression_opts=(" << joined(", ") << ")\n";
  }
  finish();
}

} // namespace blockwise::cli
