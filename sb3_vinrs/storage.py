"""The shaper's saved state: JSON and plain arrays in a zip archive, so that loading it runs no code."""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch as th
from stable_baselines3.common.save_util import open_path

FORMAT_VERSION = 2
_FOLDER = "vinrs/"  # SB3 ignores these entries, so its own load opens the same archive.
_INDEX = f"{_FOLDER}state.json"

Destination = str | Path | io.BufferedIOBase


def add_state(archive: io.BytesIO, state: dict) -> None:
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as entries:

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            name = f"{_FOLDER}{len(entries.namelist())}.npy"
            with entries.open(name, "w", force_zip64=True) as entry:
                np.save(entry, value.cpu().numpy() if isinstance(value, th.Tensor) else value, allow_pickle=False)
            return {"__array__": name}

        entries.writestr(_INDEX, json.dumps({"format": FORMAT_VERSION, "state": state}, default=store))


def write_whole(destination: Destination, archive: io.BytesIO) -> None:
    """A kill at any moment leaves either the previous file or the new one."""
    if not isinstance(destination, str | os.PathLike):
        destination.write(archive.getbuffer())
        return
    path = Path(destination)
    path = (path if path.suffix else Path(f"{path}.zip")).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(archive.getbuffer())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _migrated(state: dict, version: int) -> dict:
    if version < 2 and "network" in state["potential"]:
        state["potential"]["foreground"] = False
    return state


def read_state(source: Destination) -> dict | None:
    """None for a model that was saved without shaping."""
    file = open_path(source, "r", suffix="zip")
    try:
        with zipfile.ZipFile(file) as entries:
            shaped = _INDEX in entries.namelist()
            for name in entries.namelist():
                if not (shaped and name.startswith(_FOLDER)):
                    entries.read(name)  # For its checksum. Our own entries get that check when they are read below.
            if not shaped:
                return None
            version = json.loads(entries.read(_INDEX))["format"]

            def restore(value: dict) -> Any:
                return np.load(io.BytesIO(entries.read(value["__array__"]))) if "__array__" in value else value

            if version <= FORMAT_VERSION:
                return _migrated(json.loads(entries.read(_INDEX), object_hook=restore)["state"], version)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise ValueError(f"{source} is damaged or is not a saved model ({error}). Use another copy.") from error
    finally:
        if file is not source:
            file.close()
    raise ValueError(
        f"{source} holds shaping state of format {version}, and this sb3_vinrs reads up to format {FORMAT_VERSION}. "
        "Upgrade sb3_vinrs, or open the policy alone with SB3's own load."
    )
