"""The YAML files of ``hyperparams/`` as modules, which ``--conf-file`` finds from any folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml


def _read(package: Path, file_name: str) -> dict[str, Any]:
    # A wheel carries the folder inside the package; a checkout has it beside the package. So does the zoo's.
    home = package if (package / "hyperparams").is_dir() else package.parent
    return yaml.safe_load((home / "hyperparams" / file_name).read_bytes())


def serve(file_name: str, inherit: str | None = None) -> Callable[[str], dict[str, Any]]:
    """A module ``__getattr__`` whose ``hyperparams`` is read afresh each time, since the zoo edits what it gets.

    :param inherit: the zoo algorithm whose entries serve for the environments that the file leaves out
    """

    def attribute(name: str) -> dict[str, Any]:
        if name != "hyperparams":
            raise AttributeError(name)
        import rl_zoo3

        inherited = _read(Path(rl_zoo3.__file__).parent, f"{inherit}.yml") if inherit else {}
        return inherited | _read(Path(__file__).parents[2], file_name)

    return attribute
