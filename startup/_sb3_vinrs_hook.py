"""Registers sb3_vinrs with the RL Zoo if, and when, a program imports the zoo.

The zoo checks ``--algo`` before it imports any plugin and reads no entry points, so ``sb3_vinrs.pth`` imports this
module at every interpreter start. It must therefore import nothing but ``sys``, not even ``typing``.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_STEP_AFTER = {"rl_zoo3.utils": "register_algorithms", "rl_zoo3.exp_manager": "register_settings"}


def _register(step: str) -> None:
    try:
        from sb3_vinrs.zoo import registration

        getattr(registration, step)()
    except Exception as error:  # A fault of ours must not stop the zoo's own algorithms.
        print(f"sb3_vinrs could not register with the RL Zoo: {error!r}", file=sys.stderr)


class _ZooWatcher:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _STEP_AFTER:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_then_register(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # A zip importer is shared between modules.
                _register(_STEP_AFTER[name])

        spec.loader.exec_module = execute_then_register  # type: ignore[method-assign]
        return spec


sys.meta_path.insert(0, _ZooWatcher())
