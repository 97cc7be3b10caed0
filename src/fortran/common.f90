! The calls and types that do not depend on the kind of a field.
module blockwise_common
  use blockwise_c_interface
  implicit none

  type :: blockwise_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: blockwise_accuracy
    type(c_accuracy) :: asked
  end type

  interface blockwise_accuracy
    module procedure accuracy_of_double, accuracy_of_float
  end interface

contains

  subroutine blockwise_start(status)
    integer, intent(out) :: status
    status = c_start()
  end subroutine

  subroutine blockwise_stop(status)
    integer, intent(out) :: status
    status = c_stop()
  end subroutine

  !> Why the latest call failed, or nothing if it did not.
  function blockwise_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_message(), letters, [c_length(c_message())])
    allocate (character(size(letters)) :: message)
    message = transfer(letters, message)
  end function

  subroutine blockwise_plan_destroy(plan, status)
    type(blockwise_plan), intent(inout) :: plan
    integer, intent(out) :: status
    status = c_plan_destroy(plan%handle)
    plan%handle = c_null_ptr
  end subroutine

  subroutine blockwise_stream_info(stream, info, status)
    integer(c_int8_t), intent(in), contiguous :: stream(:)
    type(blockwise_info), intent(out) :: info
    integer, intent(out) :: status
    status = c_stream_info(stream, size(stream, kind=c_int64_t), info)
  end subroutine

  !> `range` is the lowest and the highest value, for a relative bound or a PSNR.
  pure type(blockwise_accuracy) function accuracy_of_double(mode, setting, range) result(accuracy)
    integer, intent(in) :: mode
    real(c_double), intent(in) :: setting
    real(c_double), intent(in), optional :: range(2)
    accuracy%asked = c_accuracy(mode=mode, setting=setting)
    if (present(range)) then
      accuracy%asked = c_accuracy(mode, setting, has_range=1, low=range(1), high=range(2))
    end if
  end function

  pure type(blockwise_accuracy) function accuracy_of_float(mode, setting, range) result(accuracy)
    integer, intent(in) :: mode
    real(c_float), intent(in) :: setting
    real(c_double), intent(in), optional :: range(2)
    accuracy = accuracy_of_double(mode, real(setting, c_double), range)
  end function

  type(c_ptr) function handle_of(plan)
    type(blockwise_plan), intent(in), optional :: plan
    handle_of = c_null_ptr
    if (present(plan)) handle_of = plan%handle
  end function

  integer function one_for_each_axis(what, count, rank) result(status)
    character(*), intent(in) :: what
    integer, intent(in) :: count, rank
    character(64) :: cause
    status = blockwise_ok
    if (count == rank) return
    write (cause, "(a, i0, a, i0)") " has ", count, " entries, but the field has rank ", rank
    status = c_refuse(blockwise_bad_argument, "blockwise::"//what//trim(cause)//c_null_char)
  end function
end module
