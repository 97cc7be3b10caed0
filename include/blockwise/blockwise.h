/* The C interface to the compressor and the wavelet.
 *
 * Each call returns a status, and has finished its work by then. A field or a stream may lie in
 * host or GPU memory, and a call runs where its field lies. Call from the thread that started
 * Kokkos.
 */
#ifndef BLOCKWISE_BLOCKWISE_H
#define BLOCKWISE_BLOCKWISE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C */

typedef enum blockwise_status {
  BLOCKWISE_OK = 0,
  BLOCKWISE_BAD_ARGUMENT = 1,
  BLOCKWISE_NOT_STARTED = 2,
  BLOCKWISE_BUFFER_TOO_SMALL = 3,
  BLOCKWISE_BAD_STREAM = 4, /**< damaged, cut short or foreign */
  BLOCKWISE_OUT_OF_MEMORY = 5,
  BLOCKWISE_FAILURE = 6 /**< what Kokkos or the device reported */
} blockwise_status;

enum { BLOCKWISE_FLOAT = 4, BLOCKWISE_DOUBLE = 8 };
enum { BLOCKWISE_ABSOLUTE = 0, BLOCKWISE_RELATIVE = 1, BLOCKWISE_PSNR = 2, BLOCKWISE_LATTICE = 3 };

typedef struct blockwise_field {
  const void* data; /**< the cell whose indices are all 0; written by calls that write the field */
  int type;         /**< BLOCKWISE_FLOAT or BLOCKWISE_DOUBLE */
  int rank;         /**< 1, 2 or 3 */
  int64_t extents[3];
  int64_t strides[3]; /**< in values, and may be negative; all 0 means a dense C array */
} blockwise_field;

/** Members that are left 0 mean: an absolute bound, no fill value, and the field's own range. */
typedef struct blockwise_accuracy {
  int mode;
  double setting; /**< the bound, the fraction of the range, or decibels */
  int has_fill;
  double fill; /**< marks missing data, and comes back exactly */
  int has_range;
  double low; /**< the range for a relative bound or a PSNR */
  double high;
} blockwise_accuracy;

typedef struct blockwise_info {
  int type;
  int rank;
  int64_t extents[8];
  int first_index_fastest;
  int mode;
  double setting;
  double bound; /**< absolute; for a PSNR, the root mean square error aimed at */
  int64_t bytes;
} blockwise_info;

/** Holds the workspace for many calls. A call that is given NULL makes its own. */
typedef struct blockwise_plan blockwise_plan;

/* NOLINTEND(modernize-use-using) */

/** Starts Kokkos, unless it is running. Starts and stops may nest. */
blockwise_status blockwise_start(void);

/** The last stop ends Kokkos if `blockwise_start` started it. Kokkos cannot start again. */
blockwise_status blockwise_stop(void);

/** Why this thread's latest call failed, or "" if it did not. Valid until its next call. */
const char* blockwise_message(void);

/** For fields with the type, shape and kind of memory of this one, whose values are not read. */
blockwise_status blockwise_plan_create(const blockwise_field* field, blockwise_plan** plan);
blockwise_status blockwise_plan_destroy(blockwise_plan* plan);

/** A buffer of this size holds the stream, whatever the values. Needs no start and no data. */
blockwise_status blockwise_max_compressed_size(const blockwise_field* field, int64_t* bytes);

/** `bytes` gets the stream's size, also if the buffer is too small for it. */
blockwise_status blockwise_compress(blockwise_plan* plan, const blockwise_field* field,
                                    const blockwise_accuracy* accuracy, void* buffer,
                                    int64_t capacity, int64_t* bytes);

/** With an `origin`, restores the box that starts there and has the extents of `field`. */
blockwise_status blockwise_decompress(blockwise_plan* plan, const void* stream, int64_t bytes,
                                      const blockwise_field* field, const int64_t* origin);

/** Checks the header and the directory, but no block. */
blockwise_status blockwise_stream_info(const void* stream, int64_t bytes, blockwise_info* info);

/** The range that a relative bound would use. `fill` may be NULL. */
blockwise_status blockwise_value_range(blockwise_plan* plan, const blockwise_field* field,
                                       const double* fill, double* low, double* high);

/** In place. A block has an edge for each axis: a power of two from 8 to 256. */
blockwise_status blockwise_forward_wavelet(const blockwise_field* field, const int* edges);
blockwise_status blockwise_inverse_wavelet(const blockwise_field* field, const int* edges);

#ifdef __cplusplus
}
#endif

#endif
