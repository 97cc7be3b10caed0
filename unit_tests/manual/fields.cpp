#include <blockwise/catch_matchers.hpp>
#include <blockwise/compare.hpp>
#include <blockwise/compress.hpp>
#include <blockwise/inverse_erf.hpp>
#include <blockwise/io.hpp>
#include <blockwise/random.hpp>
#include <blockwise/snapshot_store.hpp>
#include <blockwise/wavelet.hpp>

#include <catch2/catch_test_macros.hpp>

#include <iostream>

namespace manual {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<float***>;
using List = Kokkos::View<float*>;

void advance(const Field& field);

void first_use(const Exec& exec, const Field& field, const Field& restored, int step) {
#include "README.1.code"
}

void one_shot(const Exec& exec, const Field& field, const Field& part) {
#include "compress.1.code"
}

void planned(const Exec& exec, const Field& field) {
#include "compress.2.code"
}

void wavelet(const Exec& exec, const Field& field) {
#include "wavelet.1.code"
}

void keep_steps(const Exec& exec, const Field& field, int steps) {
#include "snapshot_store.1.code"
}

void read_steps(const Exec& exec, const Field& field) {
#include "snapshot_store.2.code"
}

void compare_fields(const Exec& exec, const Field& expected, const Field& actual) {
#include "compare.1.code"
}

void match(const Exec& exec, const Field& expected, const Field& actual) {
#include "compare.3.code"
}

void inverse_erf(const Exec& exec, const Field& arguments, const Field& results) {
#include "inverse_erf.1.code"
}

void files(const Exec& exec, const Field& corner) {
#include "io.1.code"
}

void fills(const Exec& exec, const Field& view, double mean, double deviation) {
#include "random.1.code"
}

void fill_each_step(const Exec& exec, const Field& noise, blockwise::Seed seed, int step) {
#include "random.2.code"
}

void fill_box(const Exec& exec, const Field& interior, blockwise::Seed seed) {
#include "random.3.code"
}

void draw(int particles, blockwise::Seed seed, const List& speed, const List& phase, float mean,
          float deviation) {
#include "random.4.code"
}

} // namespace manual
