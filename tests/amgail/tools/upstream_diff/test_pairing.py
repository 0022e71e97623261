from pathlib import Path

import mgail
from amgail.tools.upstream_diff.comparison import compare
from amgail.tools.upstream_diff.notes import JOBS
from amgail.tools.upstream_diff.pairing import pair_functions, unpaired
from amgail.tools.upstream_diff.source import read_folder


def partners(pairs):
    return {pair.upstream.name: [each.key for each in pair.ours] for pair in pairs}


def test_pairs_by_file_class_and_name_through_base_classes(checkout, tmp_path):
    ours = tmp_path / "ours"
    ours.mkdir()
    (ours / "root.py").write_text("class Root:\n def a(s): 0\n def b(s): 0\n def c(s): 0\n def spare(s): 0")
    (ours / "stem.py").write_text("class Stem(root.Root): pass\ndef loose(): 0")
    (ours / "ops.py").write_text("class Leaf(Stem):\n def a(s): super().a()\n def b(s):\n  def inner(): 0")
    theirs = "class Leaf:\n def a(s): 0\n def b(s): 0\n def c(s): 0\nclass Bark:\n def a(s): 0\ndef loose(): 0"
    source = read_folder(ours)
    pairs = pair_functions(read_folder(checkout(ops=theirs)), source)
    assert partners(pairs) == {
        "Leaf.a": ["ops.py:Leaf.a", "root.py:Root.a"],
        "Leaf.b": ["ops.py:Leaf.b"],
        "Leaf.c": ["root.py:Root.c"],
        "Bark.a": [],
        "loose": [],
    }
    assert [each.key for each in unpaired(source, pairs)] == ["root.py:Root.b", "root.py:Root.spare", "stem.py:loose"]


def test_nested_and_inherited_functions_are_found_in_the_installed_package(checkout):
    folder = checkout(
        mgail="class MGAIL:\n def __init__(s):\n  def policy_loop(): 0",
        discriminator="class Discriminator:\n def backward(s): 0",
    )
    found = partners(compare(folder).pairs)
    assert found["MGAIL.__init__"] == ["mgail.py:MGAIL.__init__", "imitator.py:Imitator.__init__"]
    assert found["MGAIL.__init__.policy_loop"][0] == "mgail.py:MGAIL.policy_loop"
    assert found["Discriminator.backward"][0] == "network.py:Network.backward"


def test_lists_what_has_no_counterpart_on_either_side(checkout):
    folder = checkout(environment="class Environment:\n def _step(s): 0", plots="def draw(): 0", ops="def gru(): 0")
    comparison = compare(folder)
    _, upstream_only, ours_only = comparison.tables
    assert upstream_only.rows == [
        ("environment.py", "Environment._step", JOBS["environment.py:Environment._step"].note),
        ("plots.py", "draw", "No counterpart is known."),
    ]
    assert {"dense", "gru"} & {name for _, name, _ in ours_only.rows} == {"dense"}
    assert "1 of upstream's 3 paired" in comparison.summary


def test_every_function_that_a_note_points_to_exists():
    named = {key for job in JOBS.values() for key in job.done_by}
    assert named - read_folder(Path(mgail.__file__).parent).functions.keys() == set()
