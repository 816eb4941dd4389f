"""The OpenBLAS in NumPy's and SciPy's wheels, and what is said of pools."""

import json

import pytest
from harness import LULL, finding_ids, lull, report, run, start
from pools import ENV, from_pypi, paced, python_with, spins, twins, two_cores

pytestmark = [two_cores, pytest.mark.alone]


def test_both_copies_are_paced_before_and_after_a_fork():
    steps = "numpy", "scipy", "fork", "numpy"
    shares, summary = twins(*python_with("scipy", "blas_user.py", *steps))
    assert len(shares) == 3
    assert all(map(paced, shares))
    assert summary.count("the OpenBLAS pool (libscipy_openblas") == 2
    assert "setuid" not in summary


def test_the_users_timeout_wins():
    command = python_with("scipy", "blas_user.py", "numpy")
    shares, summary = twins(*command, env={"OPENBLAS_THREAD_TIMEOUT": "28"})
    assert spins(*shares)
    assert "because of OPENBLAS_THREAD_TIMEOUT" in summary


def test_the_report_names_the_pools_and_what_is_out_of_reach(tmp_path):
    command = python_with("onnxruntime", "onnx_user.py", "1")
    summary = lull(*command, env=ENV, flags=["--out", tmp_path]).stderr
    assert "ONNX Runtime (" in summary
    assert "session.intra_op.allow_spinning=0" in summary
    document = report(tmp_path)
    states = {pool["runtime"]: pool["state"] for pool in document["pools"]}
    assert states == {"OpenBLAS": "paced", "ONNX Runtime": "busy"}
    assert {"thread-pool", "spinning-thread"} <= set(finding_ids(document))
    assert "allow_spinning" in run(LULL, "report", tmp_path).stdout


def test_onnx_runtime_is_not_blamed_once_it_is_told_to_sleep():
    assert "ONNX" not in lull(*python_with("onnxruntime", "onnx_user.py", "0"), env=ENV).stderr


def test_the_doctor_names_installed_pools_and_one_that_spins_now(tmp_path):
    packages = next(from_pypi("onnxruntime").glob("lib/python*/site-packages"))
    source = "#include <unistd.h>\nint main(void) {\n#pragma omp parallel num_threads(2)\n;\n"
    source += 'return write(1, "\\n", 1) < 0 || read(0, (char[1]){0}, 1) < 0; }'
    run("gcc", "-fopenmp", "-xc", "-", "-o", tmp_path / "idler", text=source)
    env = {"OMP_WAIT_POLICY": "active", "PYTHONPATH": str(packages)}
    with start(tmp_path / "idler", env=env) as idler:
        idler.stdout.readline()
        document = json.loads(run(LULL, "doctor", "--quick", "--json", env=env).stdout)
    pools = {pool["runtime"]: pool for pool in document["pools"]}
    assert pools["OpenMP"]["reached"]
    assert pools["OpenBLAS"]["reached"]
    assert "allow_spinning" in pools["ONNX Runtime"]["remedy"]
    assert "endless-spin" in finding_ids(document)
    assert any(f"process {idler.pid} (idler)" in it["message"] for it in document["findings"])
