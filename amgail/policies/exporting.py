"""Writing a policy for other runtimes: a batch of raw observations in, bounded actions out."""

import os
import re
from pathlib import Path

from amgail.outputs import new_output
from amgail.policies.policy import Policy, plain_policy
from mgail.errors import InputError


def export(
    policy: Policy | str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    code: int | None = None,
    overwrite: bool = False,
) -> None:
    """Writes an ONNX file if `path` ends in .onnx, and otherwise a SavedModel folder, which must be new."""
    plain = plain_policy(policy if isinstance(policy, Policy) else Policy.load(policy), code)
    names = input_names(plain)
    path = Path(path)
    if is_onnx(path):
        try:
            from amgail.policies.onnx_model import write
        except ImportError as error:
            raise InputError("ONNX needs the onnx package: pip install '.[onnx]' in the checkout.") from error
    elif path.exists():
        raise InputError(f"{path} exists, and a SavedModel needs a new folder. Remove it, or choose another name.")
    else:
        from amgail.policies.saved_model import write
    with new_output(path, overwrite) as draft:
        write(plain, names, draft)


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def input_names(policy: Policy) -> list[str]:
    """One for each array of the observation, in the letters that TensorFlow's signatures keep."""
    words = ("_".join(map(str, ("observation", *part.path))) for part in policy.parts)
    names = [re.sub(r"[^a-z0-9]", "_", word.lower()) for word in words]
    # Keys that differ only in other letters are told apart by their place.
    return names if len(set(names)) == len(names) else [f"{name}_{index}" for index, name in enumerate(names)]
