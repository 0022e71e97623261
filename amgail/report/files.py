"""Putting a report's files in a folder that may hold the user's own."""

import base64
import os
from collections.abc import Iterable
from pathlib import Path

from amgail.report.drawing import SIGNATURE
from mgail.errors import InputError
from mgail.files import atomic_write, writing

PAGE, FILES = "report.html", "report"
TITLE = "AMGAIL report: "


def replace_report(out_dir: Path, page: str, contents: dict[str, bytes], possible: Iterable[str]) -> None:
    """Writes the page and `contents`, and removes the other `possible` files of an earlier report.

    It changes nothing if that would cost a file that no report wrote.
    """
    files = {out_dir / FILES / name: content for name, content in contents.items()} | {out_dir / PAGE: page.encode()}
    earlier_page = _read(out_dir / PAGE)
    ours = {path for path in (*files, *(out_dir / FILES / name for name in possible)) if _is_ours(path, earlier_page)}
    for path in files:
        if os.path.lexists(path) and path not in ours:
            raise InputError(f"{path} exists, and no report wrote it. Move it, or choose another --out_dir.")
    with writing(out_dir / FILES):
        (out_dir / FILES).mkdir(parents=True, exist_ok=True)
        for stale in ours - files.keys():
            stale.unlink()
    for path, content in files.items():
        with atomic_write(path) as file:
            file.write(content)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _is_ours(path: Path, earlier_page: bytes) -> bool:
    content = _read(path)
    if path.suffix == ".png":
        # The first release left its pictures unsigned, but its page holds each of them.
        return SIGNATURE.encode() in content or b'base64,%b"' % base64.b64encode(content) in earlier_page
    if path.suffix == ".csv":
        return content.startswith((b'"env","demos","algorithm","recipe",', b'"env","demos","cell","against",'))
    return f"\n<title>{TITLE}".encode() in content
