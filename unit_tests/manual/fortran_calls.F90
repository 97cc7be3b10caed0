subroutine manual_languages(u, n)
  use, intrinsic :: iso_fortran_env, only: int8
  use blockwise
  implicit none
  integer, intent(in) :: n
  real, intent(inout) :: u(0:n + 1, 0:n + 1, 0:n + 1)
  integer(int8), allocatable :: stream(:)
  integer :: status
#include "languages.2.code"
end subroutine
