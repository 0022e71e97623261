"""Writing whole episodes in each format that we read. Each function fills a folder, and returns what to read."""

import functools
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyarrow
import pyarrow.parquet
import zarr
from gymnasium.spaces import Box
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage

from amgail.demos import Demonstrations
from mgail.episode import End, Episode
from mgail.types import Array


def _ends(episode: Episode, *kinds: End) -> Array:
    return np.append(np.zeros(episode.length - 1, bool), episode.end in kinds)


def _steps(episode: Episode) -> dict[str, Any]:
    return {
        "observations": episode.observations[:-1],
        "actions": episode.actions,
        "rewards": episode.rewards,
        "terminals": _ends(episode, End.TERMINATED),
        "timeouts": _ends(episode, End.TIME_LIMIT),
    }


def _flat(given: Demonstrations) -> dict[str, Any]:
    parts = [_steps(each) for each in given.episodes]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _cells(rows: Array) -> Any:
    return pyarrow.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1]) if rows.ndim == 2 else rows


def _npz(folder: Path, **arrays: Any) -> Path:
    np.savez(folder / "demos.npz", **arrays)
    return folder / "demos.npz"


def _pickle(folder: Path, content: object) -> Path:
    with (folder / "demos.pkl").open("wb") as file:
        pickle.dump(content, file)
    return folder / "demos.pkl"


def _hdf5(folder: Path, **arrays: Any) -> Path:
    with h5py.File(folder / "demos.hdf5", "w") as file:
        file.update(arrays)
    return folder / "demos.hdf5"


def _ours(given: Demonstrations, folder: Path) -> Path:
    given.save(folder / "demos.npz")
    return folder / "demos.npz"


def _stable_baselines(given: Demonstrations, folder: Path) -> Path:
    flat = _flat(given)
    starts = np.roll(flat["terminals"] | flat["timeouts"], 1)
    return _npz(
        folder, obs=flat["observations"], actions=flat["actions"], rewards=flat["rewards"], episode_starts=starts
    )


def _imitation_npz(given: Demonstrations, folder: Path) -> Path:
    flat, observations = _flat(given), np.concatenate([each.observations for each in given.episodes])
    indices = np.cumsum([each.length for each in given.episodes])[:-1]
    return _npz(folder, obs=observations, acts=flat["actions"], rews=flat["rewards"], indices=indices)


def _imitation_arrow(given: Demonstrations, folder: Path) -> Path:
    def nested(tables: list[Any]) -> Any:
        return pyarrow.ListArray.from_arrays(np.cumsum([0, *map(len, tables)]), _cells(np.concatenate(tables)))

    names = {"obs": "observations", "acts": "actions", "rews": "rewards"}
    table = pyarrow.table(
        {key: nested([getattr(each, name) for each in given.episodes]) for key, name in names.items()}
    )
    with pyarrow.ipc.new_stream(folder / "data.arrow", table.schema) as stream:
        stream.write_table(table, max_chunksize=1000)
    (folder / "state.json").write_text(json.dumps({"_data_files": [{"filename": "data.arrow"}]}))
    return folder


def _cs285(given: Demonstrations, folder: Path) -> Path:
    paths = [
        {
            "observation": each.observations[:-1],
            "action": each.actions,
            "reward": each.rewards,
            "next_observation": each.observations[1:],
            "terminal": _ends(each, End.TERMINATED, End.TIME_LIMIT),
        }
        for each in given.episodes
    ]
    return _pickle(folder, paths)


def _mgail_buffer(given: Demonstrations, folder: Path) -> Path:
    flat, path = _flat(given), folder / "demos.bin"
    # Its last row is spare, since the last episode of a full buffer counts as cut.
    rows = {
        "states": np.concatenate([each.observations[1:] for each in given.episodes]),
        "actions": flat["actions"],
        "rewards": flat["rewards"],
        "terminals": flat["terminals"] | flat["timeouts"],
    }
    padded = {name: np.concatenate([column, column[:1]]) for name, column in rows.items()}
    attributes = pickle.dumps({**padded, "count": given.steps, "current": given.steps})
    # An instance of ER.ER, a class that exists only upstream, built from those attributes.
    instance = pickle.MARK + pickle.INST + b"ER\nER\n"
    path.write_bytes(instance + attributes.removesuffix(pickle.STOP) + pickle.BUILD + pickle.STOP)
    return path


def _d3rlpy(given: Demonstrations, folder: Path) -> Path:
    arrays: dict[str, Any] = {"num_episodes": len(given.episodes)}
    for index, each in enumerate(given.episodes):
        arrays |= {f"observations_{index}": each.observations[:-1], f"actions_{index}": each.actions}
        arrays |= {f"rewards_{index}": each.rewards, f"terminated_{index}": each.end == End.TERMINATED}
    return _hdf5(folder, **arrays)


def _minari(data_format: str, given: Demonstrations, folder: Path) -> Path:
    spaces = (Box(-np.inf, np.inf, (size,)) for size in (given.observation_size, given.action_size))
    storage = MinariStorage.new(folder, *spaces, data_format=data_format)
    # Its Arrow writer measures the whole folder after each episode, which takes a quarter of an hour in all.
    storage.get_size = lambda: 0.0
    storage.update_episodes(
        EpisodeBuffer(
            observations=each.observations,
            actions=each.actions,
            rewards=each.rewards,
            terminations=_ends(each, End.TERMINATED),
            truncations=_ends(each, End.TIME_LIMIT),
        )
        for each in given.episodes
    )
    return folder


def _csv(given: Demonstrations, folder: Path, observed: str = "obs", acted: str = "action", each: bool = False) -> Path:
    """Writes one file, or one for `each` episode."""
    sizes = {observed: given.observation_size, acted: given.action_size}
    names = [f"{name}_{index}" for name, size in sizes.items() for index in range(size)]
    header = ",".join([*names, "reward", "terminated", "truncated"])

    @functools.cache  # episodes repeat, and printing numbers is slow
    def lines(episode: Episode) -> str:
        rows = np.column_stack(list(_steps(episode).values()))
        return "".join(",".join(map(str, row)) + "\n" for row in rows)

    for number, episodes in enumerate([[one] for one in given.episodes] if each else [list(given.episodes)]):
        with (folder / f"{number}.csv").open("w") as file:
            file.writelines([f"{header}\n", *map(lines, episodes)])
    return folder if each else folder / "0.csv"


def _parquet(path: Path, arrays: dict[str, Any]) -> Path:
    pyarrow.parquet.write_table(pyarrow.table({name: _cells(rows) for name, rows in arrays.items()}), path)
    return path


def _lerobot(given: Demonstrations, folder: Path) -> Path:
    """Version 2, which has a file for each episode."""
    for name in ("data", "meta"):
        (folder / name).mkdir()
    (folder / "meta" / "info.json").write_text(json.dumps({"codebase_version": "v2.1", "features": {}}))
    for number, each in enumerate(given.episodes):
        arrays = {"observation.state": each.observations[:-1], "action": each.actions, "next.reward": each.rewards}
        indices = {"episode_index": np.full(each.length, number), "frame_index": np.arange(each.length)}
        _parquet(folder / "data" / f"episode_{number:06}.parquet", arrays | indices)
    return folder


def _robomimic(given: Demonstrations, folder: Path) -> Path:
    arrays: dict[str, Any] = {}
    for number, each in enumerate(given.episodes):
        own = {"obs/state": each.observations[:-1], "actions": each.actions, "rewards": each.rewards}
        arrays |= {f"data/demo_{number}/{name}": rows for name, rows in own.items()}
    return _hdf5(folder, **arrays)


def _zarr(given: Demonstrations, folder: Path) -> Path:
    flat, group = _flat(given), zarr.open_group(folder, mode="w", zarr_format=2)
    for name, key in ("state", "observations"), ("action", "actions"), ("reward", "rewards"):
        group[f"data/{name}"] = flat[key]
    group["meta/episode_ends"] = np.cumsum([each.length for each in given.episodes])
    return folder


WRITERS: dict[str, Callable[[Demonstrations, Path], Path]] = {
    "our npz": _ours,
    "flat npz": lambda given, folder: _npz(folder, **_flat(given)),
    "stable-baselines": _stable_baselines,
    "imitation, npz": _imitation_npz,
    "imitation, Arrow": _imitation_arrow,
    "CS294": lambda given, folder: _pickle(folder, _flat(given)),
    "CS285": _cs285,
    "MGAIL's buffer": _mgail_buffer,
    "D4RL": lambda given, folder: _hdf5(folder, **_flat(given)),
    "d3rlpy 2": _d3rlpy,
    "Minari, HDF5": functools.partial(_minari, "hdf5"),
    "Minari, Arrow": functools.partial(_minari, "arrow"),
    "Parquet": lambda given, folder: _parquet(folder / "demos.parquet", _flat(given)),
    "LeRobot v2": _lerobot,
    "robomimic": _robomimic,
    "zarr": _zarr,
    "CSV": _csv,
    "CSV, own columns": functools.partial(_csv, observed="joint", acted="torque"),
    "a folder of CSV files": functools.partial(_csv, each=True),
}
# What must be said to read a format.
COLUMNS = {"CSV, own columns": {"observation_columns": "joint_*", "action_columns": "torque_*"}}
