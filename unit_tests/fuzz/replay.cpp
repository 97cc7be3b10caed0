// blockwise_replay TARGET [FOLDER]
// Runs a target, on the fastest back end, on its seeds and random changes of them. With a folder,
// it adds the seeds to that and runs all its files instead.
#include "fuzz/targets.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

namespace {

std::vector<fuzz::Bytes> changes_of(const std::vector<fuzz::Bytes>& seeds) {
  std::mt19937 random(1);
  std::vector<fuzz::Bytes> inputs = seeds;
  while (inputs.size() < 1000) {
    fuzz::Bytes& input = inputs.emplace_back(seeds[random() % seeds.size()]);
    const std::size_t byte = random() % input.size();
    input[byte] = random() % 2 == 0 ? input[byte] ^ 1U << random() % 8 : random();
  }
  return inputs;
}

std::vector<fuzz::Bytes> files_in(const std::filesystem::path& folder,
                                  const std::vector<fuzz::Bytes>& seeds) {
  std::filesystem::create_directories(folder);
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    std::ofstream(folder / ("seed-" + std::to_string(i)), std::ios::binary)
        << std::string(seeds[i].begin(), seeds[i].end());
  }
  std::vector<fuzz::Bytes> inputs;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream file(entry.path(), std::ios::binary);
    inputs.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  return inputs;
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 2 || !fuzz::targets().contains(argv[1])) {
    for (const auto& [name, target] : fuzz::targets()) {
      std::puts(name.c_str());
    }
    return argc < 2 ? 0 : 2;
  }
  const fuzz::Target& target = fuzz::start(argv[1]);
  const auto inputs = argc > 2 ? files_in(argv[2], target.seeds()) : changes_of(target.seeds());
  std::size_t taken = 0;
  for (const fuzz::Bytes& input : inputs) {
    taken += std::size_t(fuzz::accepts(target, input));
  }
  std::printf("%s: %zu of %zu inputs were taken\n", argv[1], taken, inputs.size());
  // A target that takes nothing does not reach its parser, and one that takes any change checks
  // nothing.
  return taken > 0 && (argc > 2 || taken < inputs.size()) ? 0 : 1;
}
