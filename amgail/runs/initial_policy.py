"""The saved policy that a run starts from."""

from amgail.policies.policy import Policy
from amgail.runs.run_folder import INITIAL_POLICY, RunFolder
from amgail.settings import Settings
from mgail.errors import InputError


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
