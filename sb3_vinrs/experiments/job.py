"""One run: all that decides its result, and the file that holds that result."""

import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sb3_vinrs.experiments.episodes import Episodes, Goal
from sb3_vinrs.storage import write_whole


@dataclass
class Result:
    episodes: Episodes
    steps: int
    seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Job:
    """
    :param hyperparams: a complete zoo entry
    :param stop_at: the run ends early once this is met
    :param random_policy: play the entry's environment at random instead of training
    """

    algo: str
    env: str
    hyperparams: dict[str, Any]
    seed: int
    stop_at: Goal
    gym_packages: list[str]
    device: str
    folder: Path
    random_policy: bool = False

    @property
    def result_file(self) -> Path:
        return self.folder / "result.json"

    @property
    def log_file(self) -> Path:
        return self.folder / "log.txt"

    @property
    def finished(self) -> bool:
        return self.result_file.exists()

    def save(self, result: Result) -> None:
        # Whole, so that a kill cannot leave half a result that counts as finished.
        write_whole(self.result_file, io.BytesIO(json.dumps({"format": 1, **asdict(result)}).encode()))

    def load(self) -> Result:
        saved = json.loads(self.result_file.read_bytes())
        return Result(Episodes(**saved["episodes"]), saved["steps"], saved["seconds"], saved["peak_megabytes"])

    def error(self) -> str:
        """The last thing that an unfinished run said."""
        log = self.log_file.read_text("utf-8", errors="replace").strip() if self.log_file.exists() else ""
        return log.splitlines()[-1] if log else "the run did not start"
