"""The sanitizer builds, each named after its CMake preset, and the tests that they run."""

from dataclasses import dataclass

# Instrumented, a polling loop may be too slow to count as idle. Of these, only reports are judged.
IDLE_LOOPS = "idle_loops or idle_query_loop or test_loop-"


@dataclass
class Kind:
    canaries: list  # faults of canary.c, in the words of their reports
    tests: list  # for pytest, within tests/; ctest runs whole
    left_out: dict  # with the reason
    env: dict


ADDRESS = Kind(
    canaries=["heap-buffer-overflow", "undefined-behavior", "leaked"],
    tests=[""],
    left_out={
        "install": "checks the release build's files",
        "limits": "caps the address space, of which the sanitizer reserves terabytes",
        "audit/test_audit_report.py::test_a_long_report_fits_in_little_memory": "likewise",
        "soak": "checks for growth, and the sanitizer keeps freed memory",
        "remote/test_remote.py::test_memory_stays_flat_without_a_quiet": "likewise",
        "remote/test_remote.py::test_a_program_with_its_own_mpi": "links without the runtime",
        "hook/test_mpi.py::test_collectives_leave_zeros": "it needs a tail call",
        "hook/test_shmem.py::test_only_some_pes": "static data is misplaced if only some have it",
        "remote/test_shmem_quiets.py": "likewise",
        "tune/test_tune_kernels.py::test_records_each_fault": "a kernel crashes on purpose",
        "cli/test_run.py::test_the_hook_needs_libc_alone": "it needs the sanitizer too",
        "cli/test_run.py::test_death_by_signal_is_mirrored[SEGV]": "the sanitizer catches it",
    },
    # OpenSHMEM's heap is otherwise at an address that the sanitizer keeps for itself.
    env={"OMPI_MCA_sshmem_base_start_address": "0x200000000000"},
)

THREAD = Kind(
    canaries=["data race"],
    tests=[
        "hook/test_cuda.py",
        "hook/test_opencl.py",
        "hook/test_mpi.py::test_waits_sleep_and_results_stay[mpich-threads-2]",
        "hook/test_mpi.py::test_waits_sleep_and_results_stay[openmpi-threads-2]",
        "hook/test_mpi_waits.py::test_blocking_calls_sleep[mpich-threads-2]",
        "hook/test_shmem.py::test_waits_sleep_and_results_stay[threads-2]",
        "report/test_recording.py::test_recording_everything_changes_no_result[mpich-threads]",
        "report/test_recording.py::test_recording_everything_changes_no_result[openmpi-threads]",
        "report/test_recording.py::test_recording_cuda_changes_no_result",
        "remote/test_remote.py::test_threads_and_forked_children_share_a_range_without_a_launcher",
        "remote/test_remote.py::test_merging_and_threads_change_no_result",
        "cli/test_set.py",
        "audit",
        "tune",
    ],
    left_out={
        "tune/test_tune_kernels.py::test_records_each_fault": "a kernel crashes on purpose",
        "audit/test_audit_report.py::test_a_long_report_fits_in_little_memory": "caps the memory",
    },
    # UCX patches madvise, and its patch runs after the sanitizer has dropped an ending thread.
    env={"UCX_MEM_EVENTS": "no"},
)

KINDS = {"address": ADDRESS, "thread": THREAD}
