! blockwise/blockwise.h as Fortran sees it.
module blockwise_c_interface
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: blockwise_ok = 0, blockwise_bad_argument = 1, blockwise_not_started = 2, &
                        blockwise_buffer_too_small = 3, blockwise_bad_stream = 4, &
                        blockwise_out_of_memory = 5, blockwise_failure = 6
  integer, parameter :: blockwise_float = 4, blockwise_double = 8
  integer, parameter :: blockwise_absolute = 0, blockwise_relative = 1, blockwise_psnr = 2, &
                        blockwise_lattice = 3

  type, bind(c) :: c_field
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: type = 0, rank = 0
    integer(c_int64_t) :: extents(3) = 1, strides(3) = 0
  end type

  type, bind(c) :: c_accuracy
    integer(c_int) :: mode = blockwise_absolute
    real(c_double) :: setting = 0
    integer(c_int) :: has_fill = 0
    real(c_double) :: fill = 0
    integer(c_int) :: has_range = 0
    real(c_double) :: low = 0, high = 0
  end type

  type, bind(c) :: blockwise_info
    integer(c_int) :: type, rank
    integer(c_int64_t) :: extents(8)
    integer(c_int) :: first_index_fastest, mode
    real(c_double) :: setting, bound
    integer(c_int64_t) :: bytes
  end type

  interface
    integer(c_int) function c_start() bind(c, name="blockwise_start")
      import
    end function

    integer(c_int) function c_stop() bind(c, name="blockwise_stop")
      import
    end function

    type(c_ptr) function c_message() bind(c, name="blockwise_message")
      import
    end function

    integer(c_int) function c_refuse(status, message) bind(c, name="blockwise_detail_refuse")
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function c_plan_create(field, plan) bind(c, name="blockwise_plan_create")
      import
      type(c_field), intent(in) :: field
      type(c_ptr), intent(out) :: plan
    end function

    integer(c_int) function c_plan_destroy(plan) bind(c, name="blockwise_plan_destroy")
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function c_max_size(field, bytes) bind(c, name="blockwise_max_compressed_size")
      import
      type(c_field), intent(in) :: field
      integer(c_int64_t), intent(out) :: bytes
    end function

    integer(c_int) function c_compress(plan, field, accuracy, buffer, capacity, bytes) &
      bind(c, name="blockwise_compress")
      import
      type(c_ptr), value :: plan
      type(c_field), intent(in) :: field
      type(c_accuracy), intent(in) :: accuracy
      integer(c_int8_t), intent(inout) :: buffer(*)
      integer(c_int64_t), value :: capacity
      integer(c_int64_t), intent(out) :: bytes
    end function

    integer(c_int) function c_decompress(plan, stream, bytes, field, origin) &
      bind(c, name="blockwise_decompress")
      import
      type(c_ptr), value :: plan
      integer(c_int8_t), intent(in) :: stream(*)
      integer(c_int64_t), value :: bytes
      type(c_field) :: field ! no intent, or a compiler may think that its data stays as it is
      integer(c_int64_t), intent(in), optional :: origin(*)
    end function

    integer(c_int) function c_stream_info(stream, bytes, info) bind(c, name="blockwise_stream_info")
      import
      integer(c_int8_t), intent(in) :: stream(*)
      integer(c_int64_t), value :: bytes
      type(blockwise_info), intent(out) :: info
    end function

    integer(c_int) function c_value_range(plan, field, fill, low, high) &
      bind(c, name="blockwise_value_range")
      import
      type(c_ptr), value :: plan
      type(c_field), intent(in) :: field
      real(c_double), intent(in), optional :: fill
      real(c_double), intent(out) :: low, high
    end function

    integer(c_int) function c_forward_wavelet(field, edges) bind(c, name="blockwise_forward_wavelet")
      import
      type(c_field) :: field
      integer(c_int), intent(in) :: edges(*)
    end function

    integer(c_int) function c_inverse_wavelet(field, edges) bind(c, name="blockwise_inverse_wavelet")
      import
      type(c_field) :: field
      integer(c_int), intent(in) :: edges(*)
    end function
  end interface
end module
