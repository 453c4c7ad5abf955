"""The error that the command reports in one line, without a traceback."""

import difflib
from collections.abc import Iterable


class UsageError(ValueError):
    """A request that cannot be carried out as given."""


def one_line(message: object) -> str:
    return " ".join(str(message).split())


def unknown(kind: str, name: str, known: Iterable[str], remedy: str = "") -> UsageError:
    closest = difflib.get_close_matches(name, list(known), n=1)
    guess = f" Did you mean {closest[0]!r}?" if closest else ""
    return UsageError(f"unknown {kind} {name!r}.{guess} {remedy}".strip())
