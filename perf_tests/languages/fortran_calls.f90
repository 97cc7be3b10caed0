! The Fortran module's calls on a field, for a benchmark in C++ to time.
module fortran_calls
  use, intrinsic :: iso_c_binding
  use blockwise
  implicit none

  type(blockwise_plan) :: plan

contains

  !> `step` is a Step of calls.cpp. Returns the status.
  integer(c_int) function fortran_call(step, n, field, bound, buffer, capacity) bind(c) result(status)
    integer(c_int), value :: step
    integer(c_int64_t), intent(in) :: n(3)
    real(c_float), intent(inout) :: field(n(1), n(2), n(3))
    real(c_double), value :: bound
    integer(c_int64_t), value :: capacity
    integer(c_int8_t), intent(inout) :: buffer(capacity)
    integer(c_int64_t) :: bytes

    select case (step)
    case (0)
      call blockwise_compress_into(field, blockwise_accuracy(blockwise_absolute, bound), buffer, &
                                   bytes, status, plan=plan)
    case (1)
      call blockwise_decompress(buffer, field, status, plan=plan)
    case (2)
      call blockwise_forward_wavelet(field, [32, 32, 32], status)
    case (3)
      call blockwise_plan_create(field, plan, status)
    case default
      call blockwise_plan_destroy(plan, status)
    end select
  end function
end module
