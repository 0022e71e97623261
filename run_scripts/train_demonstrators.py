"""Retrains one task's shipped demonstrators with TRPO. Needs `pip install '.[demonstrators]'`.

python run_scripts/train_demonstrators.py --env=Hopper-v5 --out_dir=amgail/demos/tiers/weights --overwrite
"""

from contextlib import ExitStack
from pathlib import Path

from absl import flags

from amgail.outputs import new_output
from amgail.run_scripts import common
from mgail.errors import InputError

# The (steps, seed) of the shipped runs. Under some seeds TRPO settles in a gait that never reaches tier 1.
SHIPPED = {"InvertedPendulum-v5": (61_440, 0), "HalfCheetah-v5": (675_840, 0), "Hopper-v5": (1_093_632, 1)}

FLAGS = flags.FlagValues()
flags.DEFINE_enum("env", None, list(SHIPPED), "The task.", FLAGS, required=True)
flags.DEFINE_string("out_dir", None, "Folder for the tier 1 and tier 3 weights.", FLAGS, required=True)
flags.DEFINE_integer("steps", None, "Steps of TRPO; by default the shipped run's.", lower_bound=1, flag_values=FLAGS)
flags.DEFINE_integer("seed", None, "Seed of TRPO; by default the shipped run's.", lower_bound=0, flag_values=FLAGS)
flags.DEFINE_bool("overwrite", False, "Replace the weights that are in out_dir.", FLAGS)


def main() -> None:
    from amgail.demos.tiers import bands, selection

    try:
        from amgail.demos.tiers import trpo
    except ImportError as error:
        raise InputError("Retraining needs sb3-contrib: pip install '.[demonstrators]' in the checkout.") from error

    steps, seed = SHIPPED[FLAGS.env]
    paths = {tier: Path(FLAGS.out_dir) / bands.weights_path(FLAGS.env, tier).name for tier in bands.BANDS[FLAGS.env]}
    with ExitStack() as stack:
        drafts = {tier: stack.enter_context(new_output(path, FLAGS.overwrite)) for tier, path in paths.items()}
        run = trpo.snapshots(FLAGS.env, FLAGS.steps or steps, seed if FLAGS.seed is None else FLAGS.seed)
        snapshots = [(score, demonstrator) for _, score, demonstrator in run]
        for tier, band in bands.BANDS[FLAGS.env].items():
            selection.choose(FLAGS.env, band, snapshots).save(drafts[tier])
    print("Wrote", *paths.values())


if __name__ == "__main__":
    common.run(main, FLAGS)
