import re

import numpy as np
import pytest

from amgail.demos import load
from mgail.episode import End, Episode
from tests.amgail.demos.examples import assert_same, refusal

CLEAN = """episode,obs_0,obs_1,action_0,reward,terminated,truncated
7,0.5,-1.25,2,1,0,0
7,1.5,2.5,-3,2,1,0
8,2.5,1e-3,4,3,0,1
"""
EXPECTED = [
    Episode([[0.5, -1.25], [1.5, 2.5]], [[2], [-3]], [1, 2], End.TERMINATED),
    Episode([[2.5, 0.001]], [[4]], [3], End.TIME_LIMIT),
]
QUOTED = re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN)
SAME = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r").strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": QUOTED.replace(".", ","),
    "quotes and spaces": QUOTED.replace(",", ", "),
    "spaces": CLEAN.replace(",", " , "),
    "names as words": CLEAN.upper().replace("_", " "),
    "units": CLEAN.replace("obs_1", "obs_1 (m/s)"),
    "numpy's comment mark": f"# {CLEAN}",
    "title": f"sep=,\nActions, 2 runs\n\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,,,,\n"),
    "separator after each line": CLEAN.replace("\n", ",\n"),
    "separator after a row": CLEAN.replace(",1\n", ",1,\n"),
    "other columns": "".join(f'"a, b.",{line},\n' for line in CLEAN.splitlines()),
    "other order": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    "words as flags": CLEAN.replace(",0,0\n", ",FALSE,False\n").replace(",0,1\n", ",0.0,true\n"),
    "named episodes": CLEAN.replace("7,", "run a,").replace("8,", "run b,"),
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "demos.csv").write_bytes(text.encode(encoding))
        return tmp_path / "demos.csv"

    return write


@pytest.mark.parametrize("form", SAME)
def test_forms_give_the_same_episodes(write, form):
    assert_same(load(write(SAME[form])).episodes, EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_episodes(write, encoding):
    assert_same(load(write(CLEAN.replace("\n", ",Prüfung\n"), encoding)).episodes, EXPECTED)


def test_columns_are_ordered_by_number(write):
    numbers = sorted(map(str, range(12)))
    text = f"{','.join(f'obs_{number}' for number in numbers)},action\n{','.join(numbers)},0"
    assert load(write(text)).episodes[0].observations.tolist() == [list(range(12))]


@pytest.mark.parametrize(
    ("columns", "rows", "ends"),
    [
        ("time", "0 1 2", ["CUT"]),
        ("done", "0 1 0", ["TERMINATED", "CUT"]),
        ("episode", "0 0 1", ["TERMINATED", "TERMINATED"]),
        ("episode,terminated", "0,0 0,0 1,0", ["TIME_LIMIT", "CUT"]),
        ("episode,terminated", "0,0 0,0 1,0 1,0", ["TIME_LIMIT", "TIME_LIMIT"]),
        ("episode,terminated", "0,1 1,1 0,1", ["TERMINATED", "TERMINATED", "TERMINATED"]),
        ("episode,truncated", "0,0 1,1", ["TERMINATED", "TIME_LIMIT"]),
        ("episode,terminated,truncated", "0,0,0 1,1,0", ["CUT", "TERMINATED"]),
    ],
)
def test_how_episodes_end(write, columns, rows, ends):
    text = f"obs_0,action_0,{columns}\n" + "".join(f"1,1,{row}\n" for row in rows.split())
    assert [each.end.name for each in load(write(text)).episodes] == ends


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.5", "NaN"), "line 3, column obs_0 holds 'NaN'"),
        (CLEAN.replace("1.5", "1e99"), "line 3, column obs_0 holds '1e99'"),
        (CLEAN.replace("\n", "\n\n").replace("-3", "#DIV/0!"), "line 5, column action_0 holds '#DIV/0!'"),
        (CLEAN.replace("1.5", ""), "line 3, column obs_0 is empty"),
        (CLEAN.replace("8,", ","), "line 4, column episode is empty"),
        (CLEAN.replace("0,1\n", "0,2\n"), "line 4, column truncated holds '2'; expected 0 or 1"),
        (CLEAN[:-8], "line 4 has 4 cell(s); expected the header's 7 (it is cut off"),
        (CLEAN.replace(".", ","), "decimal commas need semicolons"),
        (CLEAN.replace(",", ";").replace("1.5", "1,500"), "both '0.5' in line 2 and '1,500' in line 3"),
        (CLEAN.replace("1.5", '"1.5'), "line 3 opens a quote that is never closed"),
        (CLEAN.replace("obs_1", "obs_2"), "obs_2 but no obs_1"),
        (CLEAN.replace("obs_1", "OBS_0"), "obs_0 and OBS_0 mean the same"),
        (CLEAN.splitlines()[0], "a header but no rows"),
        (CLEAN.partition("\n")[2], "no CSV header"),
        ("episode,obs_0,action_0\n0,1,1\n1,1,1\n0,1,1", "row 3 of the data returns to the earlier episode 0"),
    ],
)
def test_a_refusal_names_the_cause(write, text, message):
    assert message in refusal(write(text))


def test_blocks_of_lines_join(write, monkeypatch):
    monkeypatch.setattr("amgail.demos.formats.csv_rows._LINES_AT_ONCE", 1)
    assert_same(load(write(CLEAN)).episodes, EXPECTED)


def test_a_very_wide_log_keeps_its_rows_and_columns_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("amgail.demos.formats.csv_rows._CELLS_AT_ONCE", 6000)
    values = np.arange(10 * 3001).reshape(10, 3001)
    header = ",".join(["action", *(f"obs_{index}" for index in reversed(range(3000)))])
    np.savetxt(tmp_path / "wide.csv", values, "%d", ",", header=header)
    (episode,) = load(tmp_path / "wide.csv").episodes
    np.testing.assert_array_equal(episode.observations, values[:, :0:-1])
    np.testing.assert_array_equal(episode.actions, values[:, :1])
