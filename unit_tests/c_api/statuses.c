/* The life of the library in a C program, and the status and message of each mistake. */
#include <blockwise/blockwise.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int line, blockwise_status status, blockwise_status wanted, const char* cause) {
  const char* message = blockwise_message();
  if (status != wanted || strstr(message, cause) == NULL ||
      (status == BLOCKWISE_OK) != (message[0] == '\0')) {
    fprintf(stderr, "line %d: status %d, message \"%s\"\n", line, (int)status, message);
    ++failures;
  }
}

#define SUCCEEDS(call) expect(__LINE__, call, BLOCKWISE_OK, "")
#define FAILS(call, status, cause) expect(__LINE__, call, BLOCKWISE_##status, cause)
#define REFUSES(call, cause) FAILS(call, BAD_ARGUMENT, cause)

enum { rows = 50, columns = 60 };
static float values[rows][columns];
static uint32_t buffer[2 * rows * columns];
static int64_t bytes;
static const blockwise_field field = {values, BLOCKWISE_FLOAT, 2, {rows, columns}, {0}};
static const blockwise_accuracy accuracy = {.setting = 1e-3};

static blockwise_status compress(blockwise_field given) {
  return blockwise_compress(NULL, &given, &accuracy, buffer, sizeof buffer, &bytes);
}

static blockwise_status restore(blockwise_field given) {
  return blockwise_decompress(NULL, buffer, bytes, &given, NULL);
}

static void bad_fields(void) {
  const int64_t huge = INT64_C(1) << 40;
  REFUSES(compress((blockwise_field){values, 2, 1, {9}, {0}}), "type");
  REFUSES(compress((blockwise_field){values, 4, 0, {9}, {0}}), "rank");
  REFUSES(compress((blockwise_field){values, 4, 4, {9}, {0}}), "rank");
  REFUSES(compress((blockwise_field){values, 4, 1, {-1}, {0}}), "extent of -1");
  REFUSES(compress((blockwise_field){values, 4, 2, {huge, huge}, {0}}), "extent");
  REFUSES(compress((blockwise_field){values, 4, 1, {9}, {INT64_MIN}}), "stride");
  REFUSES(compress((blockwise_field){NULL, 4, 1, {9}, {0}}), "null");
  REFUSES(compress((blockwise_field){(char*)values + 1, 4, 1, {9}, {0}}), "multiples");
  SUCCEEDS(compress((blockwise_field){NULL, 4, 2, {0, 9}, {0}}));
  SUCCEEDS(restore((blockwise_field){NULL, 4, 2, {0, 9}, {0}}));
  SUCCEEDS(compress((blockwise_field){values, 4, 2, {rows, columns}, {0, 1}}));
  REFUSES(restore((blockwise_field){values, 4, 2, {rows, columns}, {0, 1}}), "overlaps");
  REFUSES(restore((blockwise_field){values, 4, 2, {columns, rows}, {0}}), "50x60");
  REFUSES(blockwise_forward_wavelet(&field, (int[]){8, 12}), "not 12");
  REFUSES(blockwise_inverse_wavelet(&field, NULL), "`edges` is null");
}

static void bad_requests(void) {
  const int64_t room = sizeof buffer;
  const blockwise_accuracy unknown = {.mode = 9};
  const blockwise_accuracy undefined = {.setting = NAN};
  REFUSES(blockwise_compress(NULL, NULL, &accuracy, buffer, room, &bytes), "`field` is null");
  REFUSES(blockwise_compress(NULL, &field, NULL, buffer, room, &bytes), "`accuracy` is null");
  REFUSES(blockwise_compress(NULL, &field, &accuracy, buffer, room, NULL), "`bytes` is null");
  REFUSES(blockwise_compress(NULL, &field, &accuracy, NULL, room, &bytes), "null pointer");
  REFUSES(blockwise_compress(NULL, &field, &accuracy, buffer, -4, &bytes), "-4 bytes");
  REFUSES(blockwise_compress(NULL, &field, &accuracy, (char*)buffer + 1, 99, &bytes), "multiple");
  REFUSES(blockwise_compress(NULL, &field, &unknown, buffer, room, &bytes), "mode 9");
  REFUSES(blockwise_compress(NULL, &field, &undefined, buffer, room, &bytes), "finite");

  int64_t needed = 0;
  FAILS(blockwise_compress(NULL, &field, &accuracy, NULL, 0, &needed), BUFFER_TOO_SMALL, "needs");
  FAILS(blockwise_compress(NULL, &field, &accuracy, buffer, needed - 1, &bytes), BUFFER_TOO_SMALL,
        "needs");
  SUCCEEDS(blockwise_compress(NULL, &field, &accuracy, buffer, needed, &bytes));
}

static void bad_streams(void) {
  blockwise_info info;
  SUCCEEDS(compress(field));
  REFUSES(blockwise_decompress(NULL, buffer, bytes, &field, (int64_t[]){0, 1}), "outside");
  FAILS(blockwise_decompress(NULL, buffer, bytes - 4, &field, NULL), BAD_STREAM, "cut short");
  FAILS(blockwise_stream_info(values, sizeof values, &info), BAD_STREAM, "not a Blockwise");
  buffer[bytes / 8] ^= 1;
  FAILS(restore(field), BAD_STREAM, "damaged");
}

int main(void) {
  for (int i = 0; i < rows * columns; ++i) {
    values[i / columns][i % columns] = (float)(i % 97) / 97;
  }
  SUCCEEDS(blockwise_max_compressed_size(&field, &bytes));
  FAILS(compress(field), NOT_STARTED, "blockwise_start");
  FAILS(blockwise_stop(), NOT_STARTED, "no blockwise_start");
  SUCCEEDS(blockwise_start());
  SUCCEEDS(blockwise_start());
  SUCCEEDS(blockwise_stop());
  bad_fields();
  bad_requests();
  bad_streams();

  blockwise_plan* plan = NULL;
  const blockwise_field doubles = {(double[]){1, 2}, BLOCKWISE_DOUBLE, 1, {2}, {0}};
  SUCCEEDS(blockwise_plan_create(&field, &plan));
  REFUSES(blockwise_compress(plan, &doubles, &accuracy, buffer, 400, &bytes), "another type");
  REFUSES(blockwise_stop(), "destroy all plans");
  SUCCEEDS(blockwise_plan_destroy(plan));
  SUCCEEDS(blockwise_plan_destroy(NULL));
  SUCCEEDS(blockwise_stop());
  FAILS(compress(field), NOT_STARTED, "not running");
  FAILS(blockwise_start(), NOT_STARTED, "twice");
  return failures != 0;
}
