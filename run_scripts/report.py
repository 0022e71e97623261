"""Turns a folder of runs into report.html, with its pictures and CSV files in the folder report.

amgail report --sweep_dir=runs/quick
"""

from pathlib import Path

from absl import flags

from amgail.run_scripts import common
from amgail.sweep.syntax import parse_condition

FLAGS = flags.FlagValues()
flags.DEFINE_string("sweep_dir", None, "A folder with runs at any depth, finished or not.", FLAGS, required=True)
flags.DEFINE_string("out_dir", None, "Write the report here instead of in sweep_dir.", FLAGS)
flags.DEFINE_string("only", None, "Report only the runs that match, as in 'recipe=upstream demos=tier1,tier2'.", FLAGS)


def main() -> None:
    only = parse_condition(FLAGS.only) if FLAGS.only else None
    out_dir = Path(FLAGS.out_dir).expanduser() if FLAGS.out_dir else None
    from amgail.report.writing import write_report

    print(f"Wrote {write_report(Path(FLAGS.sweep_dir).expanduser(), out_dir, only)}")


if __name__ == "__main__":
    common.run(main, FLAGS)
