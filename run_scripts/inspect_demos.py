"""Shows what some demonstrations hold, with a histogram of their returns.

amgail inspect --demos=expert.npz --env=Hopper-v5
"""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from absl import flags

from amgail import demos, settings
from amgail.demos import histogram
from amgail.demos.summary import describe, summarise
from amgail.run_scripts import common
from mgail.errors import InputError

FLAGS = flags.FlagValues()
flags.DEFINE_string("demos", None, settings.FIELDS["demos"].metadata["help"], FLAGS, required=True)
flags.DEFINE_string("env", None, "A Gymnasium id to check the demonstrations against. A tier needs one.", FLAGS)
flags.DEFINE_string("env_kwargs", "{}", settings.FIELDS["env_kwargs"].metadata["help"], FLAGS)
flags.DEFINE_string("plot", None, "Also write the histogram to this PNG file.", FLAGS)
flags.DEFINE_bool("json", False, "Print one JSON object.", FLAGS)


def main() -> None:
    demonstrations = demos.load(settings.from_text("demos", FLAGS.demos), FLAGS.env)
    summary = _summarise_in_env(demonstrations) if FLAGS.env else summarise(demonstrations)
    returns = summary["returns"]
    if FLAGS.plot:
        if not returns:
            raise InputError(f"{demonstrations.name}: no returns to plot; expected whole episodes with rewards.")
        histogram.draw(returns, demonstrations.name, Path(FLAGS.plot))
    if FLAGS.json:
        print(json.dumps(summary))
        return
    print(describe(summary))
    if returns:
        print(f"\nWhole episodes by return\n{histogram.as_text(returns)}")


def _summarise_in_env(demonstrations: demos.Demonstrations) -> dict[str, Any]:
    from amgail.tasks.environments import make_gym
    from mgail.environment import Environment

    with closing(make_gym(FLAGS.env, FLAGS.env_kwargs)) as gym:
        return summarise(demonstrations, Environment(gym, seed=0))


if __name__ == "__main__":
    common.run(main, FLAGS)
