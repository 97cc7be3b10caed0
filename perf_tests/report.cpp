#include "report.hpp"

#include <CLI/CLI.hpp>
#include <benchmark/benchmark.h>
#include <hwy/targets.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Options chosen;
std::vector<Json> rows;
bool failed = false;
bool reporting = true;

double seconds_of(const Contender& contender) {
  if (contender.restore) {
    contender.restore();
  }
  const auto start = std::chrono::steady_clock::now();
  contender.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The rows are printed as they come, so only the machine and errors are left to show.
class ContextReporter : public benchmark::ConsoleReporter {
  bool ReportContext(const Context& context) override {
    return !reporting || ConsoleReporter::ReportContext(context);
  }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

} // namespace

const Options& options() { return chosen; }

void require(bool condition, const std::string& what) {
  if (!condition) {
    throw std::runtime_error(what);
  }
}

Case::Case(std::string row, std::string name, std::string space, benchmark::State& state)
    : m_row(std::move(row)), m_name(std::move(name)), m_space(std::move(space)), m_state(state) {}

std::vector<std::optional<double>> Case::rates(const std::vector<Contender>& contenders,
                                               double amount) {
  std::vector<std::vector<double>> times(contenders.size());
  while (m_state.KeepRunning()) {
    // Ours goes last, so that its output is there to be checked.
    for (std::size_t i = contenders.size(); i-- > 0;) {
      if (contenders[i].run) {
        times[i].push_back(seconds_of(contenders[i]));
      }
    }
    m_state.SetIterationTime(times[0].back());
  }
  std::vector<std::optional<double>> result(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (auto& own = times[i]; !own.empty()) {
      own.erase(own.begin());
      std::sort(own.begin(), own.end());
      result[i] = amount / own[own.size() / 2];
    }
  }
  return result;
}

void Case::report(double ours, const std::string& peer_name, std::optional<double> peer,
                  const std::string& unit) const {
  if (!reporting) {
    return;
  }
  rows.push_back({{"row", m_row},
                  {"case", m_name},
                  {"space", m_space},
                  {"ours", ours},
                  {"peer", peer ? Json(*peer) : Json()},
                  {"peer_name", peer_name},
                  {"unit", unit},
                  {"ratio", peer ? Json(ours / *peer) : Json()}});
  std::printf("%-3s %-44s %-6s %8.4g %-7s ", m_row.c_str(), m_name.c_str(), m_space.c_str(), ours,
              unit.c_str());
  if (peer) {
    std::printf("%6.2fx %s (%.4g)\n", ours / *peer, peer_name.c_str(), *peer);
  } else {
    std::printf(" absent %s\n", peer_name.c_str());
  }
  std::fflush(stdout);
}

void Case::compare(const std::vector<Contender>& contenders, double amount,
                   const std::string& unit) {
  const auto measured = rates(contenders, amount);
  for (std::size_t i = 1; i < contenders.size(); ++i) {
    report(measured[0].value_or(0), contenders[i].name, measured[i], unit);
  }
}

void add_case(const std::string& row, const std::string& name, const std::string& space,
              const std::function<void(Case&)>& body) {
  const std::string full_name = row + "/" + name + "/" + space;
  const auto run_case = [=](benchmark::State& state) {
    try {
      Case current(row, name, space, state);
      body(current);
      if (state.iterations() == 0) { // a case that times nothing
        while (state.KeepRunning()) {
        }
      }
    } catch (const std::exception& error) {
      std::printf("%s FAILED: %s\n", full_name.c_str(), error.what());
      state.SkipWithError(error.what());
      failed = true;
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns it
  benchmark::RegisterBenchmark(full_name.c_str(), run_case)
      ->UseManualTime()
      ->Iterations(chosen.small ? 2 : 12);
}

int run(int argc, char** argv, const std::function<void()>& add_cases, bool reports) {
  reporting = reports;
  CLI::App app("Times Blockwise beside its peers and the limits of the machine.");
  std::string prefix;
  std::string json_path;
  app.add_option("ROW_PREFIX", prefix,
                 "A regular expression for the start of ROW/CASE/SPACE, such as W or C1");
  app.add_option("--json", json_path, "Also write the rows to this file");
  app.add_option("--data", chosen.data, "A folder with the .npy fields")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--small", chosen.small, "Tiny inputs, to check that the benchmarks work");
  app.add_flag_callback(
      "--avx2", [] { hwy::DisableTargets(HWY_AVX2 - 1); }, "Use no wider vectors than AVX2");
  bool follows = false;
  app.add_option("--after-rows", follows, "Whether another program has put rows in the JSON file");
  CLI11_PARSE(app, argc, argv);
  if (follows && reports && !json_path.empty()) {
    rows = Json::parse(std::ifstream(json_path)).get<std::vector<Json>>();
  }
  int no_flags = 1;
  benchmark::Initialize(&no_flags, argv);
  add_cases();
  ContextReporter reporter;
  const std::size_t count =
      benchmark::RunSpecifiedBenchmarks(&reporter, "^(" + prefix + (prefix.empty() ? ".)" : ")"));
  benchmark::ClearRegisteredBenchmarks();
  if (reports && !json_path.empty() &&
      !(std::ofstream(json_path) << Json(rows).dump(1) << '\n'
                                 << std::flush)) {
    std::fprintf(stderr, "cannot write %s\n", json_path.c_str());
    return 2;
  }
  return failed ? 1 : count == 0 && !follows ? 3 : 0;
}

} // namespace bench
