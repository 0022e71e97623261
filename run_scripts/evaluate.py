"""Scores a policy without noise, and can film it.

amgail evaluate --policy=runs/hopper --video=hopper.mp4
"""

import json

from absl import flags

from amgail.run_scripts import common, policy_flags

FLAGS = flags.FlagValues()
flags.DEFINE_string("policy", None, policy_flags.ACTOR_HELP, FLAGS, required=True)
flags.DEFINE_string("video", None, "Write the first episode to this mp4 file. It needs no display.", FLAGS)
flags.DEFINE_bool("render", False, "Show the episodes in a window.", FLAGS)
flags.DEFINE_bool("json", False, "Print one JSON object.", FLAGS)
policy_flags.define_playing(FLAGS)


def main() -> None:
    from amgail.policies.evaluation import evaluate

    score = evaluate(**policy_flags.playing(FLAGS), video=FLAGS.video, render=FLAGS.render, overwrite=FLAGS.overwrite)
    if FLAGS.json:
        print(json.dumps(score))
        return
    print("Return {return_mean:.1f} ± {return_std:.1f} over {episodes} episode(s)".format(**score))
    if FLAGS.video:
        print(f"Video: {FLAGS.video}")


if __name__ == "__main__":
    common.run(main, FLAGS)
