! Rank 1 is late at one line and rank 0 at another.
module steps
#ifdef USE_F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  integer :: rank, error
  interface
    subroutine usleep(us) bind(c)
      integer, value :: us
    end subroutine
  end interface
contains
  subroutine load()
    call usleep(20000 * rank)
    call MPI_Barrier(MPI_COMM_WORLD, error) ! load
  end subroutine

  subroutine solve()
    call usleep(20000 * (1 - rank))
    call MPI_Barrier(MPI_COMM_WORLD, error) ! solve
  end subroutine
end module

program late
  use steps
  implicit none
  integer :: i
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 8
    call load()
    call solve()
  end do
  call MPI_Finalize(error)
end program
