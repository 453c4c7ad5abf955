"""Imports point one way."""

import ast
import graphlib
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "sb3_vinrs"


def imported_parts():
    """For each file or folder directly in the package, the others that it imports."""
    parts = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        modules = [node.module for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        ours = {module.split(".")[1] for module in modules if module.startswith("sb3_vinrs.")}
        parts[part] = parts.get(part, set()) | ours - {part}
    return parts


def test_no_parts_import_each_other_and_the_core_imports_no_tools():
    parts, tools = imported_parts(), {"zoo", "experiments", "baselines"}
    order = list(graphlib.TopologicalSorter(parts).static_order())
    assert order.index("graph") < order.index("shaper") < order.index("algorithms")
    assert {part for part, imports in parts.items() if imports & tools} <= tools | {"__init__"}
