! A hump of water spreads over a basin with a seamount: the shallow-water equations, on a staggered
! grid. Lengths are in metres.
!
!     gfortran -O3 -fopenmp tsunami.f90 -o tsunami && ./tsunami [SIZE [STEPS]]
module basin
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  real(dp), parameter :: gravity = 9.81_dp, width = 1.0e6_dp, deepest = 4000
  integer :: n
  real(dp) :: dx, dt
  ! The surface's height and the depth are at the cells' centres. u(i, j) is the speed through the
  ! face between cells i and i + 1, and v likewise in j. At the walls both stay 0.
  real(dp), allocatable :: height(:, :), depth(:, :), u(:, :), v(:, :)

contains

  ! A bell around (x, y). Those and the radius are shares of the basin's width.
  pure real(dp) function bell(i, j, x, y, radius)
    integer, intent(in) :: i, j
    real(dp), intent(in) :: x, y, radius
    bell = exp(-(((i - 0.5_dp) / n - x)**2 + ((j - 0.5_dp) / n - y)**2) / radius**2)
  end function

  subroutine fill_basin()
    integer :: i, j
    dx = width / n
    dt = 0.5_dp * dx / sqrt(gravity * deepest)
    allocate (height(0:n + 1, 0:n + 1), depth(0:n + 1, 0:n + 1))
    allocate (u(0:n + 1, 0:n + 1), v(0:n + 1, 0:n + 1))
    !$omp parallel do
    do j = 0, n + 1
      do i = 0, n + 1
        height(i, j) = 2 * bell(i, j, 0.4_dp, 0.45_dp, 0.05_dp)
        depth(i, j) = deepest * (1 - 0.9_dp * bell(i, j, 0.6_dp, 0.5_dp, 0.1_dp))
        u(i, j) = 0
        v(i, j) = 0
      end do
    end do
  end subroutine

  ! The surface's slope speeds the water up, and what flows into a cell then raises it.
  subroutine advance()
    integer :: i, j
    real(dp) :: push, rise, outflow
    push = gravity * dt / dx
    rise = 0.5_dp * dt / dx
    !$omp parallel private(outflow)
    !$omp do
    do j = 1, n
      do i = 1, n
        if (i < n) u(i, j) = u(i, j) - push * (height(i + 1, j) - height(i, j))
        if (j < n) v(i, j) = v(i, j) - push * (height(i, j + 1) - height(i, j))
      end do
    end do
    !$omp do
    do j = 1, n
      do i = 1, n
        outflow = u(i, j) * (depth(i, j) + depth(i + 1, j)) &
                  - u(i - 1, j) * (depth(i, j) + depth(i - 1, j)) &
                  + v(i, j) * (depth(i, j) + depth(i, j + 1)) &
                  - v(i, j - 1) * (depth(i, j) + depth(i, j - 1))
        height(i, j) = height(i, j) - rise * outflow
      end do
    end do
    !$omp end parallel
  end subroutine

  subroutine report(step)
    integer, intent(in) :: step
    integer :: i, j
    real(dp) :: volume, energy, highest
    volume = 0
    energy = 0
    highest = 0
    !$omp parallel do reduction(+:volume, energy) reduction(max:highest)
    do j = 1, n
      do i = 1, n
        volume = volume + height(i, j)
        energy = energy + gravity * height(i, j)**2 + depth(i, j) * (u(i, j)**2 + v(i, j)**2)
        highest = max(highest, height(i, j))
      end do
    end do
    print '(a, i0, 3(a, es15.9))', 'step ', step, ': volume ', volume * dx**2, &
      ', energy ', 0.5_dp * energy * dx**2, ', highest wave ', highest
  end subroutine
end module

program tsunami
  use, intrinsic :: iso_fortran_env, only: int64
  use basin
  implicit none
  integer, parameter :: reports = 4
  integer :: steps, step
  integer(int64) :: start, finish, rate

  n = argument(1, 2560)
  steps = argument(2, 800)
  if (n < 16 .or. n > 32768 .or. steps < 1 .or. steps > 100000000) &
    error stop 'usage: tsunami [SIZE [STEPS]], with a size from 16 to 32768'
  call system_clock(start, rate)
  call fill_basin()

  print '(i0, a, i0, a)', n, ' by ', n, ' cells'
  do step = 1, steps
    call advance()
    if (mod(step * reports, steps) < reports) call report(step)
  end do
  call system_clock(finish)
  print '(a, f9.3, a)', 'time:', real(finish - start, dp) / rate, ' s'

contains

  integer function argument(position, default)
    integer, intent(in) :: position, default
    character(32) :: text
    integer :: status
    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, *, iostat=status) argument
    if (status /= 0) argument = 0
  end function
end program
