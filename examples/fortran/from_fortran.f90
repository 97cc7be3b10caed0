! Compresses the inside of an array with a halo, where it lies, and restores it to a dense one.
program from_fortran
  use, intrinsic :: iso_fortran_env, only: int8, real64
  use blockwise
  implicit none

  integer, parameter :: n = 64
  real(real64), parameter :: bound = 1e-3_real64
  real(real64), allocatable :: pressure(:, :, :), restored(:, :, :)
  integer(int8), allocatable :: stream(:)
  real(real64) :: error
  integer :: i, j, k, status

  allocate (pressure(0:n + 1, 0:n + 1, 0:n + 1), restored(n, n, n))
  do concurrent(i=0:n + 1, j=0:n + 1, k=0:n + 1)
    pressure(i, j, k) = sin(0.1d0*i + 0.07d0*j)*cos(0.12d0*k)
  end do

  call blockwise_start(status)
  if (status /= blockwise_ok) error stop blockwise_message()
  call blockwise_compress(pressure(1:n, 1:n, 1:n), blockwise_accuracy(blockwise_absolute, bound), &
                          stream, status)
  if (status /= blockwise_ok) error stop blockwise_message()
  call blockwise_decompress(stream, restored, status)
  if (status /= blockwise_ok) error stop blockwise_message()
  call blockwise_stop(status)

  error = maxval(abs(restored - pressure(1:n, 1:n, 1:n)))
  print "(a, f0.1, a, es8.2)", "ratio ", 8.0*size(restored)/size(stream), ", largest error ", error
  if (error > bound) error stop "a value misses the bound"
end program
