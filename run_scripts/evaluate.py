"""Scores a trained policy, without noise.

amgail evaluate --policy=runs/hopper
"""

import json

from absl import flags
from amgail.run_scripts import common

FLAGS = flags.FlagValues()
flags.DEFINE_string("policy", None, "A policy file, or a run's folder for its best policy.", FLAGS, required=True)
flags.DEFINE_integer("episodes", 10, "Episodes to play.", lower_bound=1, flag_values=FLAGS)
flags.DEFINE_integer("seed", 0, "Seed of the resets.", lower_bound=0, flag_values=FLAGS)
flags.DEFINE_bool("json", False, "Print one JSON object.", FLAGS)


def main() -> None:
    from amgail.evaluation import evaluate
    from amgail.policy import Policy

    score = evaluate(Policy.load(FLAGS.policy), FLAGS.episodes, FLAGS.seed)
    text = "Return {return_mean:.1f} ± {return_std:.1f} over {episodes} episodes".format(**score)
    print(json.dumps(score) if FLAGS.json else text)


if __name__ == "__main__":
    common.run(main, FLAGS)
