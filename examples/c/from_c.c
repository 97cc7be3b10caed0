/* Compresses the inside of an array with a halo, where it lies, and restores it to a dense one. */
#include <blockwise/blockwise.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int n = 64;
constexpr int padded = n + 2;
static float pressure[padded][padded][padded];
static float restored[n][n][n];

static void check(blockwise_status status) {
  if (status != BLOCKWISE_OK) {
    fprintf(stderr, "%s\n", blockwise_message());
    exit(EXIT_FAILURE);
  }
}

int main() {
  for (int i = 0; i < padded; ++i) {
    for (int j = 0; j < padded; ++j) {
      for (int k = 0; k < padded; ++k) {
        pressure[i][j][k] = (float)(sin(0.1 * i + 0.07 * j) * cos(0.12 * k));
      }
    }
  }
  const blockwise_field inside = {.data = &pressure[1][1][1],
                                  .type = BLOCKWISE_FLOAT,
                                  .rank = 3,
                                  .extents = {n, n, n},
                                  .strides = {padded * padded, padded, 1}};
  const blockwise_field dense = {
      .data = restored, .type = BLOCKWISE_FLOAT, .rank = 3, .extents = {n, n, n}};
  const blockwise_accuracy accuracy = {.mode = BLOCKWISE_ABSOLUTE, .setting = 1e-3};

  check(blockwise_start());
  int64_t capacity = 0;
  int64_t bytes = 0;
  check(blockwise_max_compressed_size(&inside, &capacity));
  void* stream = malloc((size_t)capacity);
  check(blockwise_compress(nullptr, &inside, &accuracy, stream, capacity, &bytes));
  check(blockwise_decompress(nullptr, stream, bytes, &dense, nullptr));
  free(stream);
  check(blockwise_stop());

  double error = 0;
  for (int cell = 0; cell < n * n * n; ++cell) {
    const int i = cell / (n * n), j = cell / n % n, k = cell % n;
    error = fmax(error, fabs((double)restored[i][j][k] - pressure[i + 1][j + 1][k + 1]));
  }
  printf("ratio %.1f, largest error %.2e\n", (double)sizeof restored / (double)bytes, error);
  return error <= accuracy.setting ? EXIT_SUCCESS : EXIT_FAILURE;
}
