#include <blockwise/comparison.hpp>

#include <charconv>
#include <cmath>
#include <ostream>
#include <sstream>

namespace blockwise {
namespace {

/// The fewest digits that tell the value from its neighbours.
template <class T> std::string text_of(T value) {
  char text[32];
  return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

template <class T> std::string text_of(std::complex<T> value) {
  return text_of(value.real()) + (std::signbit(value.imag()) ? "" : "+") + text_of(value.imag()) +
         "i";
}

struct Wording {
  std::string operator()(const Exact& /*exact*/) const { return "exactly equal"; }
  std::string operator()(const Tolerance& limit) const {
    return "within " + text_of(limit.atol) +
           (limit.rtol > 0 ? " + " + text_of(limit.rtol) + " * |expected|" : "");
  }
  std::string operator()(const Ulps& limit) const {
    return "within " + text_of(limit.distance) + " ulp";
  }
  std::string operator()(const FewDifferences& limit) const {
    return "within " + text_of(limit.threshold) + ", and a share of at most " +
           text_of(limit.share) + " differing";
  }
  std::string operator()(const FewOutliers& limit) const {
    return "at most " + text_of(limit.count) + " beyond " + text_of(limit.threshold);
  }
  std::string operator()(const RelativeNorms& limit) const {
    return "relative norms within L1 " + text_of(limit.l1) + ", L2 " + text_of(limit.l2) +
           ", max " + text_of(limit.max);
  }
};

void print(std::ostream& out, const char* label, const Norms& norms) {
  out << label << "L1 " << norms.l1 << ", L2 " << norms.l2 << ", max " << norms.max;
}

} // namespace

std::ostream& operator<<(std::ostream& out, const Criterion& criterion) {
  return out << std::visit(Wording(), criterion);
}

std::ostream& operator<<(std::ostream& out, const Difference& difference) {
  const auto text = [](const Value& value) {
    return std::visit([](auto number) { return text_of(number); }, value);
  };
  std::string index;
  for (const std::int64_t i : difference.index) {
    index += (index.empty() ? "" : ", ") + text_of(i);
  }
  return out << '(' + index + "): expected " + text(difference.expected) + ", actual " +
                    text(difference.actual);
}

// Through a stream of its own, so that the caller's precision and flags do not matter.
std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  std::ostringstream text;
  text << (comparison.passed ? "passed    " : "FAILED    ") << comparison.criterion
       << "\nvalues    " << comparison.size << ", differing " << comparison.differing
       << ", mismatches " << comparison.mismatches;
  if (comparison.first) {
    text << "\nfirst     " << *comparison.first;
  }
  if (comparison.worst) {
    text << "\nworst     " << *comparison.worst;
    print(text, "\nabsolute  ", comparison.absolute);
    print(text, "\nrelative  ", comparison.relative);
    text << "\nerror     RMSE " << comparison.rmse << ", PSNR " << comparison.psnr << " dB, "
         << text_of(comparison.ulps) << " ulp at most";
  }
  const auto print_count = [&](const char* label, std::int64_t NonFinite::* count) {
    if (comparison.in_expected.*count + comparison.in_actual.*count > 0) {
      text << label << comparison.in_expected.*count << " expected, " << comparison.in_actual.*count
           << " actual";
    }
  };
  print_count("\nNaN       ", &NonFinite::nans);
  print_count("\ninfinite  ", &NonFinite::infinities);
  return out << text.str();
}

} // namespace blockwise
