"""Times training against the same steps in the bare simulator. Run it on a quiet machine.

amgail benchmark
"""

import resource

from absl import flags

from amgail.run_scripts import common

FLAGS = flags.FlagValues()
flags.DEFINE_list("envs", "InvertedPendulum-v5,HalfCheetah-v5,Hopper-v5", "Tasks that have tiers.", FLAGS)
flags.DEFINE_integer("cycles", 7, "Cycles of 200 iterations to time.", lower_bound=1, flag_values=FLAGS)


def main() -> None:
    from amgail.benchmark.cycles import time_cycles

    print(f"{'Median cycle':<22}{'Steps':>7}{'Training':>11}{'Simulator':>11}{'Ratio':>7}")
    for env_id in FLAGS.envs:
        steps, training, simulator, ratio = time_cycles(env_id, FLAGS.cycles)
        print(f"{env_id:<22}{steps:>7.0f}{training:>9.3f} s{simulator:>9.3f} s{ratio:>7.2f}", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    common.run(main, FLAGS)
