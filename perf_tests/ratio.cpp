// Compression ratios on the real fields: geometric means over the files. They are the same on every
// back end.
#include "fields.hpp"

#include <blockwise/compress.hpp>

#include <sstream>

namespace bench {
namespace {

template <class Visit> void for_each_real_field(Visit visit) {
  for (const char* name : {"air_temperature", "combustor_density", "seismic_shots", "vorticity"}) {
    visit(load_field<float>(name));
  }
  for (const char* name : {"density", "magnetic_field"}) {
    visit(load_field<double>(name));
  }
}

/// Blockwise behind the interface of a peer. `choose(setting)` gives the accuracy.
template <class T, class Choose> PeerCodec ours(const HostField<T>& field, Choose choose) {
  const auto stream = std::make_shared<blockwise::Stream<Host>>();
  return {"Blockwise", true,
          [=, &field](double setting) {
            *stream = blockwise::compress(Host(), field.template view<Host>(field.values.data()),
                                          choose(setting));
            return stream->size();
          },
          [=, &field](void* output) {
            blockwise::decompress(Host(), *stream,
                                  field.template view<Host>(static_cast<T*>(output)));
          }};
}

/// `measure(field, codec, is_ours)` gives a stream's size.
template <class Choose, class Measure>
void compare_ratios(Case& current, Choose choose, Measure measure) {
  std::vector<std::string> names;
  std::map<std::string, double> logs;
  int files = 0;
  for_each_real_field([&](const auto& field) {
    const PeerField input = field.at(field.values.data());
    names.clear();
    for (const PeerCodec& codec :
         {ours(field, choose), sz3(input), sperr(input), cvxcompress(input, 1)}) {
      names.push_back(codec.name);
      if (codec.compress) {
        logs[codec.name] +=
            std::log(field.bytes() / double(measure(field, codec, names.size() == 1)));
      }
    }
    ++files;
  });
  for (std::size_t i = 1; i < names.size(); ++i) {
    current.report(std::exp(logs[names[0]] / files), names[i],
                   logs.contains(names[i]) ? std::optional(std::exp(logs[names[i]] / files))
                                           : std::nullopt,
                   "ratio");
  }
}

template <class Field>
auto restored_by(const PeerCodec& codec, const Field& field, double setting) {
  auto values = field.values;
  codec.compress(setting);
  codec.decompress(values.data());
  return values;
}

void add_bounded(double fraction) {
  std::ostringstream name;
  name << "real, " << fraction;
  add_case("C6", name.str(), Host::name(), [=](Case& current) {
    compare_ratios(
        current, [](double bound) { return blockwise::AbsoluteError{bound}; },
        [&](const auto& field, const PeerCodec& codec, bool is_ours) {
          const double bound = fraction * field.range();
          require(!is_ours || field.largest_error(restored_by(codec, field, bound).data()) <= bound,
                  "a value misses the bound");
          return codec.compress(setting_for(codec, field, bound));
        });
  });
}

/// Every codec's setting is searched until the PSNR is just reached, unless ours is `as_asked`.
void add_psnr(int decibels, bool as_asked) {
  add_case("C7", "real, " + std::to_string(decibels) + (as_asked ? " dB asked for" : " dB reached"),
           Host::name(), [=](Case& current) {
             compare_ratios(
                 current,
                 [](double relative_rmse) {
                   return blockwise::Psnr{std::max(-20 * std::log10(relative_rmse), 0.0)};
                 },
                 [&](const auto& field, const PeerCodec& codec, bool is_ours) {
                   const auto reaches = [&](double setting) {
                     return field.psnr(restored_by(codec, field, setting).data()) >= decibels;
                   };
                   const double guess = std::pow(10, -decibels / 20.0) *
                                        (is_ours || !codec.bounded ? 1 : field.range());
                   require(!is_ours || reaches(guess), "the PSNR is not reached");
                   return codec.compress(is_ours && as_asked ? guess
                                                             : largest_passing(guess, reaches));
                 });
           });
}

} // namespace

void add_ratio_cases() {
  if (!has_data()) {
    std::puts("Without --data, the rows on real fields (C2, C4, C6, C7, X2) are not run.");
    return;
  }
  for (const double fraction : {1e-2, 1e-3, 1e-4}) {
    add_bounded(fraction);
  }
  for (const int decibels : {60, 80}) {
    add_psnr(decibels, false);
    add_psnr(decibels, true);
  }
}

} // namespace bench
