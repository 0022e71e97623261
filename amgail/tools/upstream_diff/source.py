"""The functions and classes in a folder of Python files."""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

from mgail.errors import InputError

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_PRINT_STATEMENT = re.compile(r"""((?:^|[:;]) *print)(?= *["'{]| +\w)""", re.MULTILINE)


@dataclass(frozen=True)
class Function:
    """`name` is dotted, as in `MGAIL.__init__.policy_loop`. `owner` is the class around it, or empty."""

    file: str
    name: str
    owner: str
    nested: bool
    line: int
    code: str
    node: FunctionNode

    @property
    def key(self) -> str:
        return f"{self.file}:{self.name}"

    @property
    def summary(self) -> str:
        """The first line of its docstring."""
        return (ast.get_docstring(self.node) or "").partition("\n")[0]


@dataclass
class Source:
    """Functions by key, in reading order, and the names of the bases of each (file, class)."""

    functions: dict[str, Function] = field(default_factory=dict)
    bases: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def add_file(self, path: Path) -> None:
        text, tree = _parse(path)
        self._add_children(tree, printable(path.name), text.split("\n"), scope=(), owner="", nested=False)

    def _add_children(
        self, parent: ast.AST, file: str, lines: list[str], scope: tuple[str, ...], owner: str, nested: bool
    ) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.ClassDef):
                self.bases[file, node.name] = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
                self._add_children(node, file, lines, (*scope, node.name), node.name, nested)
            elif isinstance(node, FunctionNode):
                first = min(each.lineno for each in (node, *node.decorator_list))
                code = printable(textwrap.dedent("\n".join(lines[first - 1 : node.end_lineno])))
                function = Function(file, ".".join((*scope, node.name)), owner, nested, first, code, node)
                self.functions[function.key] = function
                self._add_children(node, file, lines, (*scope, node.name), owner, nested=True)
            elif not isinstance(node, ast.expr):
                self._add_children(node, file, lines, scope, owner, nested)


def read_folder(folder: Path) -> Source:
    """Reads the Python files directly inside `folder`."""
    source = Source()
    for path in sorted(folder.glob("[!.]*.py"), key=lambda path: path.name.lower()):
        if path.is_file():
            source.add_file(path)
    return source


def printable(text: str) -> str:
    """Replaces what a terminal would obey, or what a page cannot encode."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


def _parse(path: Path) -> tuple[str, ast.Module]:
    name = printable(str(path))
    try:
        # Python 2 lets tabs and spaces mix, at a width of 8.
        text = decode_source(path.read_bytes()).expandtabs()
        with warnings.catch_warnings(action="ignore"):
            # With a comma after `print`, Python 2's statement parses as a tuple, on the same lines.
            return text, ast.parse(_PRINT_STATEMENT.sub(r"\1,", text))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(
            f"Cannot parse {name}{f', line {line}' if line else ''}: {getattr(error, 'msg', error)}. "
            "It must be Python 3, or Python 2 that differs from it only in print statements and tabs."
        ) from error
