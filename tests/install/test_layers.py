"""The check of which way includes point."""

import pytest
from harness import ROOT, run


@pytest.mark.parametrize(
    ("includes", "complaint"),
    [
        ({"src/cmd/run/a.c": "base/b.h"}, ""),
        ({"src/base/a.c": "engine/b.h"}, "must not include"),
        ({"src/engine/policy/a.c": "engine/job/b.h"}, "must not include"),
        ({"src/cmd/run/a.c": "cmd/doctor/b.h"}, "must not include"),
        ({"src/hook/record/a.c": "hook/runtimes/mpi/b.h"}, "must not include"),
        ({"src/hook/runtimes/mpi/a.c": "hook/runtimes/cuda/b.h"}, "must not include"),
        ({"src/hook/loader/a.c": "lib/b.h"}, "must not include"),
        ({"src/other/a.c": "base/b.h"}, "in no layer"),
        ({"src/base/a.h": "base/b.h", "src/base/b.h": "base/a.h"}, "include each other"),
        ({"apps/audit/cli/a.c": "base/b.h"}, "public headers"),
    ],
)
def test_includes(tmp_path, includes, complaint):
    for user, used in includes.items():
        for path in (tmp_path / user, tmp_path / "src" / used):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        (tmp_path / user).write_text(f'#include "{used}"\n')
    result = run(ROOT / "tools/check_layers.py", tmp_path, status=int(bool(complaint)))
    assert complaint in result.stderr
