"""Shows each of upstream MGAIL's functions beside ours, and compares the default settings.

  git clone https://github.com/itaicaspi/mgail upstream
  amgail diff_upstream --upstream=upstream --html=diff.html

The checkout is read as text, and is never run.
"""

from pathlib import Path

from absl import flags

from amgail.run_scripts import common
from mgail.errors import InputError

FLAGS = flags.FlagValues()
flags.DEFINE_string("upstream", None, "The folder of your clone of upstream, or of a fork.", FLAGS, required=True)
flags.DEFINE_string("html", None, "Write one page to this .html file, and print only the summary.", FLAGS)


def main() -> None:
    from rich.console import Console

    from amgail.outputs import new_output
    from amgail.tools.upstream_diff import page, terminal
    from amgail.tools.upstream_diff.comparison import compare

    # A slip of the shell's completion must not overwrite a source file.
    if FLAGS.html is not None and not FLAGS.html.lower().endswith((".html", ".htm")):
        raise InputError(f"--html must name a file that ends in .html, not {FLAGS.html!r}.")
    comparison = compare(Path(FLAGS.upstream).expanduser())
    if FLAGS.html is None:
        terminal.show(comparison, Console())
    else:
        path = Path(FLAGS.html).expanduser()
        if path.is_file() and page.TITLE.encode() not in path.read_bytes():
            raise InputError(f"{path} exists, and diff_upstream did not write it. Choose another name.")
        with new_output(path, overwrite=True) as draft:
            draft.write_text(page.render(comparison), encoding="utf-8")
        print(f"{comparison.summary}\nPage: {path}")


if __name__ == "__main__":
    common.run(main, FLAGS)
