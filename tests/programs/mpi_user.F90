! Rank 0 makes the others wait in a receive and in a reduction. Compile with -DUSE_MPI or
! -DUSE_F08 to choose the binding; without either it includes mpif.h.
program mpi_user
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if !defined(USE_F08) && !defined(USE_MPI)
  include 'mpif.h'
#endif
  integer :: rank, error
  double precision :: mine, total

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  mine = 1d0 / (rank + 3)
  if (rank == 0) then
    call execute_command_line('sleep 0.2')
    call MPI_Send(mine, 1, MPI_DOUBLE_PRECISION, 1, 0, MPI_COMM_WORLD, error)
    call execute_command_line('sleep 0.2')
  else if (rank == 1) then
    call MPI_Recv(mine, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end if
  call MPI_Allreduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  if (rank == 0) print '(a, z16)', 'checksum=', total
  call MPI_Finalize(error)
end program
