"""Writes a policy as ONNX or as a TensorFlow SavedModel: raw observations in, bounded actions out.

amgail export --policy=runs/hopper --out=hopper.onnx
amgail export --policy=runs/hopper --out=hopper_model
"""

from pathlib import Path

from absl import flags

from amgail.run_scripts import common, policy_flags

FLAGS = flags.FlagValues()
flags.DEFINE_string("policy", None, policy_flags.POLICY_HELP, FLAGS, required=True)
flags.DEFINE_string(
    "out", None, "A name that ends in .onnx, or else a new folder for a SavedModel.", FLAGS, required=True
)
policy_flags.define_code_and_overwrite(FLAGS)


def main() -> None:
    from amgail.policies.exporting import export, input_names, is_onnx
    from amgail.policies.policy import Policy

    policy, out = Policy.load(FLAGS.policy), Path(FLAGS.out)
    export(policy, out, code=FLAGS.code, overwrite=FLAGS.overwrite)
    print(f"Wrote {'ONNX' if is_onnx(out) else 'a SavedModel'} to {out}")
    for name, part in zip(input_names(policy), policy.parts, strict=True):
        print(f"  Input:  {_describe(name, part.shape, whole=bool(part.choices))}")
    if policy.columns and len(policy.parts) == 1:
        print(f"          in the order {', '.join(policy.columns)}")
    print(f"  Output: {_describe('action', policy.low.shape, whole=not policy.continuous)}")
    if policy.plan_steps > 1:
        print(f"  Output: {_describe('plan', (policy.plan_steps, *policy.low.shape), whole=not policy.continuous)}")
        print("          To act as in training, play the whole plan before the next call.")


def _describe(name: str, shape: tuple[int, ...], whole: bool) -> str:
    return f"{name}, {'int64' if whole else 'float32'} [{', '.join(map(str, ('batch', *shape)))}]"


if __name__ == "__main__":
    common.run(main, FLAGS)
