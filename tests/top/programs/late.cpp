// Rank 1 is late at one line and rank 0 at another. The requests are copied before their wait.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <unistd.h>
#include <vector>

namespace grid {
struct Solver {
    int rank, value;

    void load()
    {
        usleep(rank == 1 ? 20000 : 0);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD); /* load */
    }

    void solve(int tag)
    {
        std::vector<MPI_Request> all;
        MPI_Request one;
        usleep(rank == 0 ? 20000 : 0);
        MPI_Irecv(&value, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &one);
        all.push_back(one);
        MPI_Isend(&rank, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &one);
        all.push_back(one);
        std::vector<MPI_Status> statuses(all.size());
        MPI_Waitall(all.size(), all.data(), statuses.data()); /* solve */
    }
};
} // namespace grid

int main()
{
    grid::Solver solver{};
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &solver.rank);
    for (int i = 0; i < 8; i++) {
        solver.load();
        solver.solve(i);
    }
    return MPI_Finalize();
}
