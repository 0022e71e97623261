"""Shows what some demonstrations hold, lists their episodes, and points out unusual ones.

amgail inspect --demos=expert.npz --env=Hopper-v5
amgail inspect --demos=log.csv --observation_columns='pos_*,vel_*' --action_columns=fx,fz --plot=log.png
"""

import json
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from absl import flags

from amgail import demos, settings
from amgail.demos.inspection import summary, text
from amgail.outputs import new_output
from amgail.run_scripts import common
from mgail.errors import InputError

_PNG = b"\x89PNG"

FLAGS = flags.FlagValues()
flags.DEFINE_string("demos", None, settings.FIELDS["demos"].help, FLAGS, required=True)
flags.DEFINE_string("env", None, "A Gymnasium id to check the demonstrations against. A tier needs one.", FLAGS)
flags.DEFINE_string("env_kwargs", "{}", settings.FIELDS["env_kwargs"].help, FLAGS)
for _name in settings.READING:
    flags.DEFINE_string(_name, None, settings.FIELDS[_name].help, FLAGS)
flags.DEFINE_string("plot", None, "Also draw the episodes in this PNG file.", FLAGS)
flags.DEFINE_bool("overwrite", False, "Let --plot replace an earlier picture.", FLAGS)
flags.DEFINE_bool("json", False, "Print one JSON object.", FLAGS)


def main() -> None:
    with ExitStack() as stack:
        draft = stack.enter_context(new_output(_picture_path(), FLAGS.overwrite)) if FLAGS.plot else None
        env = _environment(stack) if FLAGS.env else None
        demonstrations = demos.load(
            settings.from_text("demos", FLAGS.demos),
            FLAGS.env,
            env_kwargs=FLAGS.env_kwargs,
            **{name: FLAGS[name].value for name in settings.READING},
            observation_space=env.gym.observation_space if env else None,
        )
        inspection = summary.inspect(demonstrations, env)
        if draft:
            # Imported late: it takes longer than all the rest.
            from amgail.demos.inspection import picture

            picture.draw(inspection, demonstrations.name, draft)
    print(json.dumps(inspection.summary) if FLAGS.json else text.describe(inspection.summary))


def _picture_path() -> Path:
    """Only a picture is ever replaced, so no slip can cost the demonstrations."""
    path = Path(FLAGS.plot)
    try:
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_PNG)) != _PNG:
                    raise InputError(f"{path} is not a PNG picture, so --plot never replaces it. Choose another name.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _environment(stack: ExitStack) -> Any:
    from amgail.tasks.environments import make_gym
    from mgail.environment import Environment

    return Environment(stack.enter_context(closing(make_gym(FLAGS.env, FLAGS.env_kwargs))), seed=0)


if __name__ == "__main__":
    common.run(main, FLAGS)
