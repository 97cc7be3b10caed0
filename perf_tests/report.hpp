// Registers cases with Google Benchmark, times contenders side by side, and collects the rows.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace benchmark {
class State;
}

namespace bench {

struct Options {
  bool small = false; ///< tiny inputs, which only show that the benchmarks work
  std::string data;   ///< a folder of .npy fields
};
const Options& options();

struct Contender {
  std::string name;
  std::function<void()> run;       ///< waits for its work; empty if the peer is not installed
  std::function<void()> restore{}; ///< not timed
};

class Case {
public:
  Case(std::string row, std::string name, std::string space, benchmark::State& state);

  /// Runs all contenders in turn, again and again. Returns `amount` over the median time of each,
  /// after a warm-up. The first is ours. Call at most once.
  std::vector<std::optional<double>> rates(const std::vector<Contender>& contenders, double amount);

  /// Higher is better. A peer without a value is reported as absent.
  void report(double ours, const std::string& peer_name, std::optional<double> peer,
              const std::string& unit) const;

  /// Times the contenders, and reports ours against each of the others.
  void compare(const std::vector<Contender>& contenders, double amount, const std::string& unit);

private:
  std::string m_row;
  std::string m_name;
  std::string m_space;
  benchmark::State& m_state;
};

void add_case(const std::string& row, const std::string& name, const std::string& space,
              const std::function<void(Case&)>& body);

/// Fails the case, and the program, if the output of a timed call was wrong.
void require(bool condition, const std::string& what);

/// Parses the arguments, calls `add_cases`, runs those that were asked for, and returns the exit
/// status, which is 3 if there were none. Of several ranks, only one reports.
int run(int argc, char** argv, const std::function<void()>& add_cases, bool reports = true);

} // namespace bench
