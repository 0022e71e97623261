"""Reading one source, and naming it when it cannot be read."""

import contextlib
import dataclasses
import importlib
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from amgail.demos import identifying
from amgail.demos.contents import Contents, combine
from amgail.demos.limits import check_size
from amgail.demos.request import Request, listing
from amgail.demos.tables.files import join_files
from amgail.demos.tables.splitting import split
from amgail.demos.tables.table import Table
from mgail.errors import InputError


def read(path: Path, request: Request | None = None) -> Contents:
    """Returns at least one episode, or raises an InputError that starts with the path."""
    request = request or Request()
    with naming(str(path)):
        located = identifying.locate(path)
        if identifying.identify(located):
            return finish(_read_file(located, request), request)
        try:
            return finish(_read_files(identifying.episode_files(located, request), request), request)
        except InputError as error:
            if within := identifying.data_sets_within(located):
                raise InputError(
                    f"it is no data set itself, but holds {listing(within)}; name those to read"
                ) from error
            raise


def read_as_episodes(paths: Mapping[str, Path], request: Request) -> Contents:
    """Reads files, by the names that their episodes get, as if they made up one folder."""
    with naming(", ".join(map(str, paths.values()))):
        return finish(_read_files({name: identifying.locate(path) for name, path in paths.items()}, request), request)


@contextlib.contextmanager
def naming(source: str) -> Iterator[None]:
    """Puts the source's name before an error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}.") from error
    except OSError as error:
        raise InputError(f"{source}: it cannot be opened: {error.strerror}.") from error
    except MemoryError as error:
        raise InputError(f"{source}: it declares more data than fits in memory.") from error


def finish(found: Table | Contents, request: Request) -> Contents:
    """Cuts a table into episodes, and drops rewards that are mere placeholders."""
    contents = split(found, request) if isinstance(found, Table) else found
    if not contents.episodes:
        raise InputError("it holds no steps; expected at least one episode")
    rewarded = [each for each in contents.episodes if each.rewards is not None]
    if not rewarded or any(each.lost_reward or (each.rewards is not None and each.rewards.any()) for each in rewarded):
        return contents
    request.warn("Its rewards are all zero, so they rank nothing, and it is read as having none.")
    return dataclasses.replace(contents, episodes=[dataclasses.replace(e, rewards=None) for e in contents.episodes])


def _read_files(paths: Mapping[str, Path], request: Request) -> Table | Contents:
    """Tables are joined before they are cut, so that what a flag or a mark means is judged over all the files."""

    def each_file() -> Iterator[tuple[str, Any]]:
        steps = 0
        kind: type | None = None
        for name, path in paths.items():
            try:
                found = _read_file(path, request)
                kind = kind or type(found)
                if type(found) is not kind:
                    raise InputError("it has another layout than the files before it; expected one throughout")
            except InputError as error:
                raise InputError(f"{name}{path.suffix}: {error}") from error
            check_size("steps", [steps := steps + found.steps])
            yield name, found

    files = each_file()
    first = next(files)
    if isinstance(first[1], Table):
        return join_files(chain([first], files))
    return combine([contents for _, contents in chain([first], files)])


def _read_file(path: Path, request: Request) -> Table | Contents:
    kind, place = identifying.identify(path) or (identifying.CSV, path)
    try:
        found: Table | Contents = importlib.import_module(f"amgail.demos.formats.{kind.module}").read(place, request)
    except InputError, MemoryError:
        raise
    except ImportError as error:
        raise InputError(
            f"reading {kind.name} needs an extra: pip install '.[formats]' in the checkout ({error})"
        ) from error
    # On a damaged file the libraries raise nearly anything.
    except Exception as error:
        identifying.check_arrived(place)
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"it is cut off or damaged; expected the whole of {kind.name} ({cause})") from error
    return found
