"""Builds the model-free algorithm that a run's settings name."""

from amgail.algorithms.gail.driver import GailDriver
from amgail.algorithms.gail.gail import GAIL
from amgail.algorithms.gail.infogail import InfoGAIL, InfoGailDriver
from amgail.settings import Settings
from mgail.driver import Driver
from mgail.environment import Environment
from mgail.ER import ER


def build_gail_driver(settings: Settings, er_expert: ER, env: Environment, test_env: Environment) -> Driver:
    algorithm, driver = (InfoGAIL, InfoGailDriver) if settings.algorithm == "infogail" else (GAIL, GailDriver)
    return driver(algorithm(settings, env, er_expert), test_env)  # type: ignore[arg-type]
