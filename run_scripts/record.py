"""Saves episodes as an npz file of demonstrations.

amgail record --policy=runs/hopper --episodes=20 --out=hopper.npz
amgail record --policy=my_controller:act --env=Pendulum-v1 --out=pendulum.npz
amgail record --demos=monday.csv,tuesday.hdf5 --out=both.npz
"""

import contextlib
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from amgail import settings
from amgail.outputs import new_output
from amgail.run_scripts import common, policy_flags
from mgail.errors import InputError

if TYPE_CHECKING:
    from amgail.demos import Demonstrations

FLAGS = flags.FlagValues()
flags.DEFINE_string("policy", None, policy_flags.ACTOR_HELP, FLAGS)
flags.DEFINE_multi_string("demos", None, "Files, folders or tiers to convert, separated by commas", FLAGS)
flags.DEFINE_string("out", None, "The npz file to write.", FLAGS, required=True)
for _name in settings.READING:
    flags.DEFINE_string(_name, None, settings.FIELDS[_name].help, FLAGS)
policy_flags.define_playing(FLAGS)


def main() -> None:
    from amgail.policies.policy import BEST_FILE, LAST_FILE

    if bool(FLAGS.policy) == bool(FLAGS.demos):
        raise InputError("Give either --policy, to play episodes, or --demos, to convert them.")
    out = Path(FLAGS.out)
    if out.suffix != ".npz":
        raise InputError(f"--out must end in .npz, unlike {out}.")
    sources = [source for text in FLAGS.demos or () for source in settings.from_text("demos", text)]
    policies = [Path(FLAGS.policy, name) for name in ("", BEST_FILE, LAST_FILE)] if FLAGS.policy else []
    irreplaceable = [source for source in sources if not _is_kept_whole(source)]
    with new_output(out, FLAGS.overwrite, [*irreplaceable, *filter(Path.is_file, policies)]) as draft:
        demonstrations = _convert(sources) if FLAGS.demos else _play()
        demonstrations.save(draft)
    print(f"Wrote {len(demonstrations.episodes):,} episode(s), {demonstrations.steps:,} steps, to {out}")


def _is_kept_whole(source: str) -> bool:
    """Episodes may be added to a file of ours in place. Any other would lose what we do not read of it."""
    if any(FLAGS[name].present for name in settings.READING) or not zipfile.is_zipfile(source):
        return False
    with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(source) as archive:
        return "episode_rows.npy" in archive.namelist()
    return False


def _play() -> Demonstrations:
    from amgail.policies.recording import record

    if given := [name for name in settings.READING if FLAGS[name].present]:
        raise InputError(f"--{given[0]} goes with --demos; --policy reads no file of demonstrations.")
    return record(**policy_flags.playing(FLAGS))


def _convert(sources: list[str]) -> Demonstrations:
    from amgail import demos

    for name in ("episodes", "seed", "code", "env_kwargs"):
        if FLAGS[name].present:
            raise InputError(f"--{name} goes with --policy; --demos converts every episode as it is.")
    demonstrations = demos.load(sources, FLAGS.env, **{name: FLAGS[name].value for name in settings.READING})
    return demonstrations.meant_for(FLAGS.env) if FLAGS.env else demonstrations


if __name__ == "__main__":
    common.run(main, FLAGS)
