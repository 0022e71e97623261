"""The flags that evaluate, record and export share."""

from typing import Any

from absl import flags

POLICY_HELP = "A policy file, or a run folder to use its best policy."
ACTOR_HELP = f"{POLICY_HELP} module:function names a function from observation to action."


def define_code_and_overwrite(values: flags.FlagValues) -> None:
    flags.DEFINE_integer("code", None, "The behaviour of an InfoGAIL policy to use, from 0.", flag_values=values)
    flags.DEFINE_bool("overwrite", False, "Replace the output file if it exists.", values)


def define_playing(values: flags.FlagValues) -> None:
    flags.DEFINE_integer("episodes", 10, "Episodes to play.", flag_values=values)
    flags.DEFINE_integer("seed", 0, "Seed of the resets.", flag_values=values)
    flags.DEFINE_string("env", None, "A Gymnasium id or module:Id, in place of the policy's own.", values)
    flags.DEFINE_string("env_kwargs", None, "JSON arguments for gymnasium.make, in place of the policy's own.", values)
    define_code_and_overwrite(values)


def playing(values: flags.FlagValues) -> dict[str, Any]:
    """Returns the arguments that `evaluate` and `record` both take."""
    return {name: values[name].value for name in ("policy", "episodes", "seed", "env", "env_kwargs", "code")}
