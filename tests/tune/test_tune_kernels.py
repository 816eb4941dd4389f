"""`lull tune` on kernels: OpenCL wherever it has a device, and CUDA where there is a GPU."""

import json
import struct
from pathlib import Path

import pytest
from harness import ROOT
from tuning import parameter, result, spec, t4, tune

COUNT = 1000
OUTCOMES = {
    "none": "correct",
    "syntax": "compile",
    "crash": "runtime",
    "hang": "timeout",
    "wrong": "correctness",
}


def vector(name, **more):
    return {"Name": name, "Type": "float", "MemoryType": "Vector", "Size": COUNT, **more}


def scale(language, faults, **more):
    kernel = {
        "Language": language,
        "KernelName": "scale",
        "KernelFile": str(Path(__file__).with_name("faulty.cl")),
        "LocalSize": {"X": "group"},
        "ProblemSize": [COUNT],
        "Arguments": [
            vector("out", AccessType="WriteOnly", Size="ProblemSize[0]"),
            vector("in", AccessType="ReadOnly", FillType="Generator", DataSource="i + 1"),
            vector("table", AccessType="ReadOnly", MemType="Constant", Size=1, FillValue=3),
            {"Type": "int32", "MemoryType": "Scalar", "FillValue": COUNT},
        ],
        **more,
    }
    parameters = [parameter("fault", faults), parameter("group", [64, 1 << 20])]
    return spec(parameters, kernel, ["group == 64 or fault == 'none'"])


@pytest.fixture(params=["OpenCL", "CUDA"])
def language(request, tmp_path):
    done = tune(tmp_path, scale(request.param, ["none"]), "--evaluations=1", status=None)
    if done.returncode == 1 and "works" not in done.stderr and "worked" not in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    return request.param


def test_records_each_fault_and_goes_on(tmp_path, language):
    document = scale(language, list(OUTCOMES))
    found = result(tmp_path, document, "--timeout=5s", "--t4=t4.json")
    assert found["best"]["parameters"] == {"fault": "none", "group": 64}
    rows = {tuple(row["configuration"].values()): row for row in t4(tmp_path / "t4.json")}
    assert {point: row["invalidity"] for point, row in rows.items()} == {
        ("none", 1 << 20): "runtime",
        **{(fault, 64): outcome for fault, outcome in OUTCOMES.items()},
    }
    assert rows["wrong", 64]["measurements"][0]["value"] == "out[999] is 0, not 3000"


def test_a_reference_file_overrules_the_defaults(tmp_path, language):
    (tmp_path / "right").write_bytes(struct.pack(f"{COUNT}f", *range(3, 3 * COUNT + 1, 3)))
    reference = {"TargetName": "out", "FillType": "BinaryRaw", "DataSource": "right"}
    sizes = {"X": f"ceil({COUNT} / group)" if language == "CUDA" else str(COUNT)}
    document = scale(language, ["wrong", "none"], ReferenceArguments=[reference], GlobalSize=sizes)
    found = result(tmp_path, document)
    assert found["best"]["parameters"]["fault"] == "none" and found["failures"]["correctness"] == 1

    (tmp_path / "right").write_bytes(bytes(4 * COUNT))
    assert "none of the 3" in tune(tmp_path, document, status=1).stderr


@pytest.mark.parametrize("language", ["OpenCL"], indirect=True)
def test_the_example_runs(tmp_path, language):
    document = json.loads((ROOT / "examples/tune/transpose.json").read_text())
    document["KernelSpecification"]["KernelFile"] = str(ROOT / "examples/tune/transpose.cl")
    found = result(tmp_path, document, "--evaluations=2", "--samples=1")
    assert found["evaluations"] == 2 and not any(found["failures"].values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"KernelFile": "none.cl"}, "KernelFile: there is no file 'none.cl'"),
        ({"LocalSize": {"X": "gruop"}}, "LocalSize.X: unknown name 'gruop'; did you mean 'group'?"),
        ({"LocalSize": {}}, "LocalSize.X: is missing"),
        ({"Arguments": [vector("a", Type="float3")]}, "Arguments[0].Type"),
        ({"Arguments": [vector("a", Size="group")]}, "Arguments[0].Size: must be a number"),
        ({"Arguments": [vector("a", Size="2**50")]}, "Arguments[0].Size: needs"),
        ({"Arguments": [vector("a", Type="uint8", FillValue=256)]}, "Arguments[0].FillValue"),
        ({"Arguments": [vector("a", FillType="Script")]}, "Arguments[0].FillType"),
        ({"Arguments": [vector("a", FillType="BinaryRaw", DataSource="spec.json")]}, "4000 bytes"),
        ({"ReferenceArguments": [{"TargetName": "b"}]}, "ReferenceArguments[0].TargetName"),
    ],
)
def test_errors_name_the_field(tmp_path, change, message):
    assert message in tune(tmp_path, scale("OpenCL", ["none"], **change), status=2).stderr


@pytest.mark.parametrize("device", ["cuda:0", "opencl:x", "opencl0"])
def test_a_device_of_another_api_or_a_malformed_one_is_bad_usage(tmp_path, device):
    done = tune(tmp_path, scale("OpenCL", ["none"]), "--device", device, status=2)
    assert "such as opencl:0" in done.stderr


def test_results_never_overwrite_the_kernel(tmp_path):
    (tmp_path / "mine.cl").write_text("// mine")
    document = scale("OpenCL", ["none"], KernelFile="mine.cl")
    assert "overwrite" in tune(tmp_path, document, "--html=mine.cl", status=2).stderr
    assert (tmp_path / "mine.cl").read_text() == "// mine"


SIZES = """
#ifdef __OPENCL_VERSION__
__kernel void sizes(__global int *out)
#else
__global__ void sizes(int *out)
#endif
{
    int all[] = {block_size_x, block_size_y, block_size_z, grid_size_x, grid_size_y, grid_size_z};
    for (int i = 0; i < 6; i++)
        out[i] = all[i];
}
"""


@pytest.mark.parametrize(
    ("parameters", "options", "expected"),
    [
        ([], [], [8, 2, 1, 13, 4, 3]),
        ([parameter("block_size_y", [9])], ["-Dgrid_size_z=77"], [8, 9, 1, 13, 4, 77]),
    ],
)
def test_kernels_get_the_sizes_of_their_launch(tmp_path, language, parameters, options, expected):
    (tmp_path / "sizes.cl").write_text(SIZES)
    right = {"TargetName": "out", "FillType": "Generator", "DataSource": f"{expected}[i]"}
    kernel = {
        "Language": language,
        "KernelName": "sizes",
        "KernelFile": "sizes.cl",
        "CompilerOptions": options,
        "LocalSize": {"X": "width", "Y": "2"},
        "ProblemSize": [100, 8, 3],
        "Arguments": [vector("out", Type="int32", Size=6)],
        "ReferenceArguments": [right],
    }
    found = result(tmp_path, spec([parameter("width", [8, 4, 0]), *parameters], kernel))
    assert found["best"]["parameters"]["width"] == 8
    assert found["failures"] == {"compile": 0, "runtime": 1, "timeout": 0, "correctness": 1}
