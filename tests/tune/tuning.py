"""What the tests of `lull tune` share."""

import json

from harness import LULL, run


def parameter(name, values, **more):
    kind = {int: "int", float: "float", str: "string", bool: "bool"}[type(values[0])]
    return {"Name": name, "Type": kind, "Values": repr(values), **more}


def spec(parameters, kernel, conditions=(), **more):
    space = {"TuningParameters": parameters, "Conditions": [{"Expression": c} for c in conditions]}
    return {"ConfigurationSpace": space, "KernelSpecification": kernel, **more}


def tune(folder, document, *options, status=0):
    """Runs in `folder`, with a cache of its own there."""
    (folder / "spec.json").write_text(json.dumps(document))
    env = {"LULL_CACHE": str(folder / "cache")}
    return run(LULL, "tune", "spec.json", *options, env=env, status=status, cwd=folder, timeout=200)


def result(folder, document, *options):
    return json.loads(tune(folder, document, "--json", *options).stdout)


def t4(path):
    document = json.loads(path.read_text())
    assert document["schema_version"] == "1.0.0"
    return document["results"]
