! A section must behave as a contiguous copy of it does, and nothing around it may change.
program sections
  use, intrinsic :: iso_fortran_env, only: int8, int64, real32, real64
  use blockwise
  implicit none

  real(real32) :: field(-1:42, 0:37, 45)
  type(blockwise_accuracy) :: accuracy
  integer(int8), allocatable :: stream(:)
  integer :: i, j, k, status

  do concurrent(i=-1:42, j=0:37, k=1:45)
    field(i, j, k) = sin(0.1*i + 0.05*j) + cos(0.2*k)
  end do
  accuracy = blockwise_accuracy(blockwise_absolute, 1e-3)
  call blockwise_compress(field, accuracy, stream, status)
  call expect(blockwise_not_started, "blockwise_start")
  call blockwise_start(status)
  call expect(blockwise_ok, "")

  call check_section([-1, 0, 1], [42, 37, 45], [1, 1, 1])
  call check_section([1, 2, 3], [40, 35, 43], [1, 1, 1])
  call check_section([0, 0, 2], [42, 37, 45], [2, 3, 1])
  call check_section([42, 1, 45], [-1, 37, 1], [-1, 1, -2])
  call check_section([5, 0, 1], [5, 37, 45], [1, 1, 1])
  call check_section([5, 9, 1], [4, 37, 45], [1, 1, 1])
  call check_lower_ranks()
  call check_expressions()
  call check_plan_and_region()
  call check_wavelet()
  call check_mistakes()
  call blockwise_stop(status)
  call expect(blockwise_ok, "")

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine

  subroutine expect(wanted, cause)
    integer, intent(in) :: wanted
    character(*), intent(in) :: cause
    character(:), allocatable :: message
    message = blockwise_message()
    call check(status == wanted .and. index(message//" ", cause) > 0, &
               "expected '"//cause//"', but got '"//message//"'")
  end subroutine

  subroutine check_section(a, b, by)
    integer, intent(in) :: a(3), b(3), by(3)
    real(real32), allocatable :: copy(:, :, :), actual(:, :, :), expected(:, :, :)
    integer(int8), allocatable :: of_copy(:)

    associate (section => field(a(1):b(1):by(1), a(2):b(2):by(2), a(3):b(3):by(3)))
      allocate (copy, source=section)
      call blockwise_compress(section, accuracy, stream, status)
      call expect(blockwise_ok, "")
      call blockwise_compress(copy, accuracy, of_copy, status)
      call check(size(stream) == size(of_copy), "a section's stream has another size")
      call check(all(stream == of_copy), "a section's stream differs")
      copy = 9
      call blockwise_decompress(stream, copy, status)
      call check(all(abs(copy - section) <= 1e-3), "a value misses the bound")
    end associate
    allocate (actual, expected, mold=field)
    actual = 9
    expected = 9
    expected(a(1):b(1):by(1), a(2):b(2):by(2), a(3):b(3):by(3)) = copy
    call blockwise_decompress(stream, actual(a(1):b(1):by(1), a(2):b(2):by(2), a(3):b(3):by(3)), &
                              status)
    call check(all(actual == expected), "the wrong cells were written")
  end subroutine

  subroutine check_lower_ranks()
    type :: cell
      integer :: tag = 7
      real(real64) :: pressure = 0
    end type
    type(cell) :: cells(45)
    real(real64) :: plane(38, 45), restored(38, 45), range(2)
    type(blockwise_info) :: info

    plane = field(3, :, :)
    plane(2, 3) = -999.9_real64
    call blockwise_value_range(plane, range, status, fill=-999.9_real64)
    call check(all(range == [minval(plane, plane > -9), maxval(plane)]), "the range is wrong")
    call blockwise_compress(plane, blockwise_accuracy(blockwise_relative, 1d-2, [0d0, 0.5d0]), &
                            stream, status, fill=-999.9_real64)
    call blockwise_stream_info(stream, info, status)
    call check(info%type == blockwise_double .and. info%rank == 2 .and. &
               all(info%extents(:2) == [38, 45]) .and. info%first_index_fastest == 1 .and. &
               info%mode == blockwise_relative .and. abs(info%bound - 5d-3) < 1d-12 .and. &
               info%bytes == size(stream), "the stream describes itself wrongly")
    call blockwise_decompress(stream, restored, status)
    call check(all(abs(restored - plane) <= 5d-3), "a double misses the bound")
    call check(restored(2, 3) == plane(2, 3), "the fill value changed")

    call blockwise_compress(plane(7, :), blockwise_accuracy(blockwise_lattice, 0.125), stream, status)
    call blockwise_decompress(stream, cells%pressure, status)
    call check(all(cells%pressure == anint(4*plane(7, :))/4) .and. all(cells%tag == 7), &
               "a component of a derived type is wrong")
  end subroutine

  !> The compiler passes these as temporaries, or with their own bounds.
  subroutine check_expressions()
    complex(real32), allocatable :: pairs(:, :, :)
    real(real32), allocatable, target :: shifted(:, :, :)
    real(real32), pointer :: backwards(:, :, :)

    allocate (pairs, source=cmplx(field, 9.0))
    allocate (shifted, source=field)
    backwards(-7:, 5:, 0:) => shifted(:, 37:0:-1, :)
    call blockwise_compress(2*field, accuracy, stream, status)
    call check_restores(2*field)
    call blockwise_compress(pairs%re, accuracy, stream, status)
    call check_restores(field)
    call blockwise_compress(field([3, -1, 8], :, :), accuracy, stream, status)
    call check_restores(field([3, -1, 8], :, :))
    call blockwise_compress(backwards, accuracy, stream, status)
    call check_restores(field(:, 37:0:-1, :))
  end subroutine

  subroutine check_restores(expected)
    real(real32), intent(in) :: expected(:, :, :)
    real(real32), allocatable :: actual(:, :, :)
    allocate (actual, mold=expected)
    call blockwise_decompress(stream, actual, status)
    call expect(blockwise_ok, "")
    call check(all(abs(actual - expected) <= 1e-3), "an expression was misread")
  end subroutine

  subroutine check_plan_and_region()
    type(blockwise_plan) :: plan
    real(real32) :: part(3, 4, 5)
    integer(int8), allocatable :: buffer(:)
    integer(int64) :: most, bytes

    call blockwise_plan_create(field, plan, status)
    call blockwise_max_compressed_size(field, most, status)
    allocate (buffer(most))
    call blockwise_compress_into(field, accuracy, buffer(:100), bytes, status, plan=plan)
    call expect(blockwise_buffer_too_small, "needs")
    call blockwise_compress_into(field, accuracy, buffer(:bytes), most, status, plan=plan)
    call check(status == blockwise_ok .and. most == bytes, "the size that was asked for is wrong")
    call blockwise_decompress(buffer, part, status, origin=[1, 31, 41], plan=plan)
    call check(all(abs(part - field(-1:1, 30:33, 41:45)) <= 1e-3), "the region is misplaced")
    call blockwise_compress([1d0], accuracy, stream, status, plan=plan)
    call expect(blockwise_bad_argument, "another type")
    call blockwise_plan_destroy(plan, status)
    call expect(blockwise_ok, "")
  end subroutine

  subroutine check_wavelet()
    real(real64), parameter :: known(8) = [7.0111245d0, 5.0399015d0, 0.0333406d0, 1.9166173d0, &
                                           0.1767767d0, 0d0, -0.1290778d0, 0.6117089d0]
    real(real64) :: rows(2, 8)

    rows(1, :) = -1
    rows(2, :) = [(i, i=0, 7)]
    call blockwise_forward_wavelet(rows(2, :), [8], status)
    call check(all(abs(rows(2, :) - known) < 1d-6) .and. all(rows(1, :) == -1), "wrong wavelet")
    call blockwise_inverse_wavelet(rows(2, :), [8], status)
    call check(all(abs(rows(2, :) - [(i, i=0, 7)]) < 1d-12), "wrong inverse wavelet")
  end subroutine

  subroutine check_mistakes()
    real(real32) :: too_many(2, 2, 2, 2) = 0

    call blockwise_compress(too_many, accuracy, stream, status)
    call expect(blockwise_bad_argument, "not 4")
    call check(.not. allocated(stream), "a failure left a stream")
    call blockwise_forward_wavelet(field, [32, 32], status)
    call expect(blockwise_bad_argument, "has 2 entries, but the field has rank 3")
    call blockwise_compress(field, accuracy, stream, status)
    call blockwise_decompress(stream, field, status, origin=[1])
    call expect(blockwise_bad_argument, "has 1 entries")
    call blockwise_decompress(stream(:size(stream) - 4), field, status)
    call expect(blockwise_bad_stream, "cut short")
  end subroutine
end program
