"""Scores a policy without noise, and can make a video of it.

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
    from amgail.tasks.scores import number

    score = evaluate(**policy_flags.playing(FLAGS), video=FLAGS.video, render=FLAGS.render, overwrite=FLAGS.overwrite)
    if FLAGS.json:
        print(json.dumps(score))
        return
    print(f"Return {number(score['return_mean'])} ± {number(score['return_std'])} over {score['episodes']} episode(s)")
    if score["success_rate"] is not None:
        print(f"Success {score['success_rate']:.0%}")
    if score["diverged_episodes"]:
        print(f"The simulator diverged in {score['diverged_episodes']} of them, which count as failures.")
    if FLAGS.video:
        print(f"Video: {FLAGS.video}")


if __name__ == "__main__":
    common.run(main, FLAGS)
