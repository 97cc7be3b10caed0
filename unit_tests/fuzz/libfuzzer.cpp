// FUZZ_TARGET=NAME blockwise_fuzz CORPUS_FOLDER [LIBFUZZER_OPTION...]
#include "fuzz/targets.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const fuzz::Target& target = fuzz::start(std::getenv("FUZZ_TARGET"));
  fuzz::accepts(target, {data, data + size});
  return 0;
}
