"""Times each feature, on a small and a large input. Run it on a quiet machine.

amgail benchmark
amgail benchmark --parts=readers,iterations --sizes=small

The large input is a million steps of Ant. It takes about 5 GB of memory, and as much in temporary files.
"""

import json

from absl import flags

from amgail.run_scripts import common
from amgail.tools.benchmark import ON_INPUTS, ON_TASKS, SIZES

FLAGS = flags.FlagValues()
flags.DEFINE_list("parts", [*ON_TASKS, *ON_INPUTS], "What to time.", FLAGS)
flags.DEFINE_list("sizes", list(SIZES), f"The inputs for {', '.join(ON_INPUTS)}.", FLAGS)
flags.DEFINE_bool("json", False, "Print a JSON object on each line.", FLAGS)


def main() -> None:
    from amgail.tools.benchmark.running import benchmark

    for timing in benchmark(FLAGS.parts, FLAGS.sizes):
        if FLAGS.json:
            print(json.dumps({**timing._asdict(), "ratio": timing.ratio}), flush=True)
            continue
        time = f"{timing.seconds:.2f} s " if timing.seconds >= 0.1 else f"{1000 * timing.seconds:.2f} ms"
        ratio = f"  {timing.ratio:.2f} × {timing.baseline}" if timing.ratio else ""
        if timing.memory_ratio is not None:
            ratio += f"  peak memory: the imports + {timing.memory_ratio:.2f} × the data"
        print(f"{timing.feature:<42}{timing.input:<36}{time:>9}{ratio}", flush=True)


if __name__ == "__main__":
    common.run(main, FLAGS)
