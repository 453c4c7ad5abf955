"""Refuses at set-up what would run out of memory later."""

import psutil


def require_memory(needed_bytes: float, what: str, keyword: str) -> None:
    total = psutil.virtual_memory().total
    if needed_bytes > total:
        raise ValueError(
            f"{what} would take {needed_bytes / 1e9:.1f} GB; this machine has {total / 1e9:.1f} GB. Lower {keyword}."
        )
