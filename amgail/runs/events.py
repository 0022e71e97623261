"""A run's tests as TensorBoard events. Only viewing them needs the tensorboard package."""

from pathlib import Path

from amgail.runs.history import Measurement
from mgail.errors import TrainingError
from mgail.files import writing
from mgail.stack import tf


class EventLog:
    """Starts from `tests` alone, so that a resumed run shows no repeat."""

    def __init__(self, folder: Path, tests: list[Measurement]) -> None:
        self._folder = folder
        with writing(folder):
            folder.mkdir(exist_ok=True)
            for earlier in folder.glob("events.out.tfevents.*"):
                earlier.unlink()
        self._writer = None
        self.add(*tests)

    def add(self, *tests: Measurement) -> None:
        try:
            self._writer = writer = self._writer or tf.summary.create_file_writer(str(self._folder.absolute()))
            with writer.as_default():
                for test in tests:
                    tf.summary.experimental.write_raw_pb(_summary(test), step=test.env_steps)
            writer.flush()
        except tf.errors.OpError as error:
            raise TrainingError(f"Cannot write {self._folder}: {' '.join(error.message.split())}") from error


def _summary(test: Measurement) -> bytes:
    scalars = {
        "test/return_mean": test.return_mean,
        "test/return_std": test.return_std,
        "test/success_rate": test.success_rate,
        "test/length_mean": test.length_mean,
        "test/diverged_episodes": test.diverged_episodes,
        "run/iteration": test.iteration,
        "run/seconds": test.seconds,
        "expert/promotions": test.promotions,
        **dict(zip(("expert/worst", "expert/median", "expert/best"), test.expert_returns[::2], strict=False)),
        **{f"training/{name}": value for name, value in test.losses.items()},
    }
    known = [{"tag": tag, "simple_value": value} for tag, value in scalars.items() if value is not None]
    summary = tf.compat.v1.Summary(value=known)
    return bytes(summary.SerializeToString())
