import pytest

from amgail.tools.upstream_diff.source import read_folder
from mgail.errors import InputError


def test_finds_methods_and_nested_functions_with_their_lines(checkout):
    text = """\
    class Kettle(object):
        @noisy
        def boil(self):
            if self.full:
                def whistle():
                    return 3  # shrill
    def pour(): pass
    """
    functions = read_folder(checkout(ops=text)).functions
    assert [(each.key, each.owner, each.nested, each.line) for each in functions.values()] == [
        ("ops.py:Kettle.boil", "Kettle", False, 2),
        ("ops.py:Kettle.boil.whistle", "Kettle", True, 5),
        ("ops.py:pour", "", False, 7),
    ]
    assert functions["ops.py:Kettle.boil.whistle"].code == "def whistle():\n    return 3  # shrill"


@pytest.mark.parametrize(
    "line", ['print "tea", 2,', "print'tea'", "print cups", "if x: print cups", "print >>log, 1", "print", "print(1)"]
)
def test_python_2_prints_are_read_and_shown_as_written(checkout, line):
    code = f"def pour():\n    {line}"
    assert read_folder(checkout(ops=code)).functions["ops.py:pour"].code == code


def test_mixed_tabs_old_encodings_and_windows_line_ends(checkout):
    folder = checkout()
    (folder / "ops.py").write_bytes(
        b"# coding: latin-1\r\n\x0c\r\ndef pour():\r\n\tx = '\\d'\r\n        y = '\xe9'\r\n"
    )
    assert read_folder(folder).functions["ops.py:pour"].code == "def pour():\n        x = '\\d'\n        y = 'é'"


@pytest.mark.parametrize(
    ("content", "where"),
    [
        (b"x = 1\ndef pour(:\n", "ops.py, line 2: "),
        (b"x = 1\ny = 2\nz = '\xff'\n", "ops.py: "),
        (b"x = \0", "ops.py: "),
        (b"x = " + b"-" * 20_000 + b"1", "ops.py: "),
    ],
    ids=["syntax", "encoding", "binary", "depth"],
)
def test_a_file_that_cannot_be_parsed_is_named(checkout, content, where):
    folder = checkout()
    (folder / "ops.py").write_bytes(content)
    with pytest.raises(InputError, match=f"Cannot parse .*{where}"):
        read_folder(folder)
