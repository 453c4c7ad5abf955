"""A digest of settings and of the code that they name, which tells a finished run from a stale one."""

import ast
import functools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle
import xxhash

_DOTTED_NAME = re.compile(r"([A-Za-z_]\w*(?:\.\w+)*)[.:](\w+)")


def fingerprint(settings: Any) -> str:
    """Digest nested settings. A class also counts with its code, as does the dotted name of one already imported."""
    return xxhash.xxh3_64_hexdigest(json.dumps(_describe(settings), sort_keys=True).encode())


def _describe(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(_describe(key)): _describe(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, str):
        # Nothing is imported here: "train.csv" must not run the user's train.py.
        named = [getattr(sys.modules.get(module), name, None) for module, name in _DOTTED_NAME.findall(value)]
        if code := [_describe(item) for item in named if callable(item)]:
            return [value, *code]
    if value is None or isinstance(value, str | int | float):
        return value
    owners = value.__mro__ if isinstance(value, type) else [value]
    modules = {getattr(owner, "__module__", type(owner).__module__) for owner in owners}
    code = [_code_digest(module) for module in sorted(modules - sys.stdlib_module_names)]
    return [xxhash.xxh3_64_hexdigest(cloudpickle.dumps(value)), code]


@functools.cache
def _code_digest(module_name: str) -> str:
    """Covers the module and all that it imports from its own package or folder, so other edits keep a run valid."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    # Reading all of torch takes most of a minute, and its version says as much.
    if file is None or not file.endswith(".py") or module_name.startswith("torch."):
        return module_name
    root = Path(file).parents[module_name.count(".") + file.endswith("__init__.py")]
    # An installed package's neighbours are other libraries; a user's are the rest of their project.
    prefix = module_name.partition(".")[0] if root.name.endswith("-packages") else ""
    digests: dict[str, str] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        stem = root.joinpath(*name.split("."))
        for path in (stem.with_suffix(".py"), stem / "__init__.py"):
            if name not in digests and name.startswith(prefix) and path.is_file():
                digests[name], imported = _read_module(path, name)
                pending += imported
    return xxhash.xxh3_64_hexdigest(json.dumps(digests, sort_keys=True).encode())


@functools.cache
def _read_module(path: Path, name: str) -> tuple[str, list[str]]:
    """A digest that ignores comments, docstrings and layout, and the names that the module imports."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    return xxhash.xxh3_64_hexdigest(ast.dump(tree).encode()), list(_imports(tree, package))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = [package.rsplit(".", node.level - 1)[0]] if node.level and package else []
            source = ".".join(anchor + ([node.module] if node.module else []))
            if source:
                yield source
                yield from (f"{source}.{alias.name}" for alias in node.names)
