import numpy as np

from amgail.benchmark.cycles import TapedEnvironment
from amgail.environments import make_gym


def test_the_bare_simulator_replays_the_very_same_steps():
    env = TapedEnvironment(make_gym("Hopper-v5"), seed=0)
    env.tape = []
    for pose in (None, np.linspace(1, 0, env.pose_size, dtype=np.float32)):
        env.reset(pose)
        for _ in range(5):
            env.step(np.full(3, 0.5, np.float32))
    reached = env.gym.unwrapped.state_vector()
    env.gym.reset(seed=1)
    env.replay_seconds()
    np.testing.assert_array_equal(env.gym.unwrapped.state_vector(), reached)
    assert [len(actions) for _, _, actions in env.tape] == [5, 5]
