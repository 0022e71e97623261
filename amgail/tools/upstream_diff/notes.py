"""Where a job or a setting went, in the cases that names alone do not show."""

from typing import NamedTuple


class Job(NamedTuple):
    """`done_by` names more of our functions to show beside upstream's."""

    note: str
    done_by: tuple[str, ...] = ()


_SHARED_STEP = Job(
    "The networks share one Adam step, with weight decay.", ("network.py:Network.gradient", "network.py:Network.apply")
)

JOBS = {
    "common.py:load_er": Job("Reading the file is amgail.demos.load's job, which runs no code from a pickle."),
    "discriminator.py:Discriminator.forward": Job(
        "The policy and the discriminator share their layers' formula.", ("ops.py:mlp", "ops.py:features")
    ),
    "discriminator.py:Discriminator.backward": _SHARED_STEP,
    "discriminator.py:Discriminator.train": Job(
        "Upstream builds the loss in MGAIL.__init__.", ("discriminator.py:Discriminator.loss",)
    ),
    "driver.py:Driver.train_policy": Job(
        "The rollouts are played first, and differentiated together afterwards.",
        ("driver.py:Driver.roll_out", "mgail.py:MGAIL.train_policy"),
    ),
    "driver.py:Driver.collect_experience": Job(
        "Upstream builds action_test as a tensor in MGAIL.__init__.",
        ("driver.py:Driver.reset", "mgail.py:MGAIL.action_test"),
    ),
    "driver.py:Driver.update_stats": Job("Other algorithms keep the same averages.", ("common.py:update_stats",)),
    "driver.py:Driver.save_model": Job("amgail.runs.checkpoints saves every algorithm.", ("common.py:save_params",)),
    "environment.py:Environment._step": Job(
        "Merged into step: the simulator is never called from a graph.", ("environment.py:Environment.step",)
    ),
    "environment.py:Environment.reset": Job(
        "Each reset draws a seed, so that a resumed run can replay its episode.", ("environment.py:Environment._reset",)
    ),
    "environment.py:Environment._train_params": Job("The settings are fields of mgail.config.Config, and flags."),
    "ER.py:ER.add": Job("It takes a run of steps, and keeps track of episodes.", ("ER.py:ER._write",)),
    "ER.py:ER.sample": Job(
        "The same rows are allowed, and are drawn together.",
        ("ER.py:ER.sample_rows", "ER.py:ER.can_sample", "ER.py:ER.sample_pose"),
    ),
    "forward_model.py:ForwardModel.backward": _SHARED_STEP._replace(note="The networks share one Adam step."),
    "forward_model.py:ForwardModel.train": Job(
        "Upstream builds the loss in MGAIL.__init__.", ("forward_model.py:ForwardModel.loss",)
    ),
    "main.py:dispatcher": Job(
        "It yields after each iteration; amgail.runs.loop records and saves.", ("driver.py:Driver.test",)
    ),
    "mgail.py:MGAIL.__init__": Job(
        "There is no graph to build. The losses are each network's loss method, and action_test, policy_loop and "
        "policy_stop_condition are methods."
    ),
    "mgail.py:MGAIL.__init__.policy_loop": Job(
        "Split in two: the simulator's side runs in NumPy, and the gradient's side replays it with the same draws.",
        ("mgail.py:MGAIL.sample_action", "driver.py:Driver._play_rollout", "mgail.py:MGAIL.action_rollout"),
    ),
    "mgail.py:MGAIL.__init__.policy_stop_condition": Job(
        "Driver._play_rollout stops at an episode's end or the step limit. The error limit cuts the cost afterwards."
    ),
    "policy.py:Policy.backward": Job(
        "The inherited backward is a plain step, which cloning uses. Clipping and averaging the rollouts' gradients "
        "is in train.",
        ("policy.py:Policy.train",),
    ),
}


class Successor(NamedTuple):
    """`setting` is ours that took over, if one did."""

    note: str
    setting: str | None = None


_FROM_ENVIRONMENT = Successor("Read from the environment.")
_RUN_FOLDER = Successor("A run saves its policies and checkpoints in --run_dir.")

SETTINGS = {
    "expert_data": Successor("Name a tier or a file.", "demos"),
    "vis_flag": Successor("See also amgail evaluate --video.", "render"),
    "config_dir": _RUN_FOLDER,
    "save_models": _RUN_FOLDER,
    "trained_model": Successor("--resume continues the run in --run_dir."),
    "train_mode": Successor("amgail train trains, and amgail evaluate only tests."),
    "continuous_actions": _FROM_ENVIRONMENT,
    "random_initialization": _FROM_ENVIRONMENT,
    "policy_tr_w": Successor("Upstream sets it and never reads it."),
}
