"""Imports run one way. Those inside functions count too."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each may import only those after it.
LAYERS = (
    "amgail.run_scripts", "amgail.tools", "amgail.report", "amgail.sweep", "amgail.api", "amgail.runs",
    "amgail.settings", "amgail.algorithms", "amgail.policies", "amgail.demos", "amgail.tasks", "amgail.outputs",
    "amgail.ER", "mgail",
)  # fmt: skip
MODULES = {
    ".".join((package, *path.relative_to(ROOT / folder).with_suffix("").parts)).removesuffix(".__init__"): path
    for folder, package in {"mgail": "mgail", "amgail": "amgail", "run_scripts": "amgail.run_scripts"}.items()
    for path in (ROOT / folder).rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names:
                yield inner if (inner := f"{node.module}.{alias.name}") in MODULES else node.module


@pytest.fixture(scope="module")
def imports():
    return {module: MODULES.keys() & imported_by(module) for module in MODULES}


def depth(module):
    """The package `amgail` itself stands above all: it only names what the layers offer."""
    layer = "mgail" if module.startswith("mgail") else ".".join(module.split(".")[:2])
    return -1 if layer == "amgail" else LAYERS.index(layer)


def test_no_layer_imports_one_above_it(imports):
    assert [(one, other) for one in imports for other in imports[one] if depth(other) < depth(one)] == []


def test_no_modules_import_each_other(imports):
    assert "amgail.runs.training" in imports["amgail.api"]
    graphlib.TopologicalSorter(imports).prepare()


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("amgail.runs.training, amgail.report.writing", "tensorflow"),
        ("amgail.run_scripts.train", "numpy"),
        ("amgail.algorithms.tuned.learner", "tensorflow_probability"),
    ],
)
def test_a_heavy_library_loads_only_where_it_is_needed(modules, heavy):
    code = f"import sys, {modules}; print(*sys.modules)"
    assert heavy not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
