module blockwise_float_fields
  use blockwise_common
  implicit none
  integer, parameter :: wp = c_float
  include "fields.fi"
end module

module blockwise_double_fields
  use blockwise_common
  implicit none
  integer, parameter :: wp = c_double
  include "fields.fi"
end module

!> The compressor and the wavelet, on real arrays and sections of rank 1 to 3.
module blockwise
  use blockwise_common, only: &
    blockwise_start, blockwise_stop, blockwise_message, blockwise_plan, blockwise_plan_destroy, &
    blockwise_accuracy, blockwise_absolute, blockwise_relative, blockwise_psnr, blockwise_lattice, &
    blockwise_stream_info, blockwise_info, blockwise_float, blockwise_double, &
    blockwise_ok, blockwise_bad_argument, blockwise_not_started, blockwise_buffer_too_small, &
    blockwise_bad_stream, blockwise_out_of_memory, blockwise_failure
  use blockwise_float_fields
  use blockwise_double_fields
  implicit none
end module
