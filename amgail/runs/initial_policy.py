"""The saved policy that a run starts from."""

from amgail import demos
from amgail.policies.actors import check_fit
from amgail.policies.columns import arranged
from amgail.policies.policy import Policy, action_bounds
from amgail.runs.no_environment import NoEnvironment
from amgail.runs.run_folder import INITIAL_POLICY, RunFolder
from amgail.settings import Settings
from mgail.environment import Environment
from mgail.errors import InputError
from mgail.types import Array


def find(settings: Settings, given: Policy | None, folder: RunFolder | None) -> Policy | None:
    """A run keeps its own copy, so that a resume does not depend on what became of the original."""
    if folder and (folder.path / INITIAL_POLICY).exists():
        return Policy.load(folder.path / INITIAL_POLICY)
    if not (given or settings.init_policy):
        return None
    if not settings.chosen.takes_init_policy:
        raise InputError(f"algorithm={settings.algorithm} cannot start from a saved policy. Leave out init_policy.")
    policy = given or Policy.load(settings.init_policy)
    if policy.n_codes:
        raise InputError("init_policy has InfoGAIL's codes. Save one behaviour first: policy.with_code(0).save(FILE).")
    if folder:
        policy.save(folder.path / INITIAL_POLICY)
    return policy


def fitted(policy: Policy, settings: Settings, demonstrations: demos.Demonstrations, env: Environment) -> Policy:
    """Returns the policy for this run's order of observed values, or refuses it."""
    policy = arranged(policy, env.gym, demos.fitted_names(demonstrations, env), settings.plays)
    try:
        check_fit(policy, env, "init_policy")
    except InputError as error:
        if not isinstance(env.gym, NoEnvironment):
            raise
        own = _sizes(policy.state_size, policy.continuous, policy.low, policy.high)
        shown = _sizes(env.state_size, env.continuous_actions, *action_bounds(env.action_space))
        raise InputError(f"init_policy has {own}, and the demonstrations have {shown}.") from error
    return policy


def _sizes(state_size: int, continuous: bool, low: Array, high: Array) -> str:
    actions = f"actions of shape {low.shape}" if continuous else f"a choice of {low} to {high}"
    return f"observations of size {state_size} and {actions}"
