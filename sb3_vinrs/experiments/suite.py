"""What to compare: tasks, variants and seeds, as a suite file states them."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from sb3_vinrs.experiments.errors import UsageError, one_line, unknown

_Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Variant(_Section):
    """A zoo algorithm. ``params`` override its entry in ``conf_file``, or in its default config."""

    algo: str
    conf_file: str | None = None
    params: dict[str, Any] = {}


class Task(_Section):
    """An environment, a budget and what counts as solved. ``params`` apply to every variant."""

    env: str
    env_kwargs: dict[str, Any] = {}
    steps: PositiveInt | None = None
    threshold: float | None = None
    max_length: float | None = None
    params: dict[str, Any] = {}
    variants: dict[str, Variant] = {}


class Suite(_Section):
    """Every variant runs on every task with every seed. Of several baselines, each task's best one counts."""

    tasks: dict[str, Task] = Field(min_length=1)
    variants: dict[str, Variant] = {}
    baseline: _Names = []
    seeds: PositiveInt = 5
    first_seed: NonNegativeInt = 0
    stop_when_solved: bool = False
    by_return: bool = False
    gym_packages: _Names = []

    def variants_of(self, task: Task) -> dict[str, Variant]:
        return self.variants | task.variants

    def baselines_of(self, task: Task) -> list[str]:
        names = list(self.variants_of(task))
        return [name for name in names if name in self.baseline] or names[:1]

    @model_validator(mode="after")
    def _one_rule_judges(self) -> Self:
        goals = any(task.threshold is not None or task.max_length is not None for task in self.tasks.values())
        if self.by_return and (goals or self.stop_when_solved):
            raise ValueError("by_return sets its own threshold; drop threshold, max_length and stop_when_solved")
        return self

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for name, task in self.tasks.items():
            if not self.variants_of(task):
                raise ValueError(f"task {name!r} has no variants to run")
        known = {name for task in self.tasks.values() for name in self.variants_of(task)}
        for name in self.baseline:
            if name not in known:
                raise unknown("baseline", name, known, "It must be one of the variants.")
        return self


def parse_yaml(source: str | Path) -> Any:
    """YAML 1.2, in which ``1e5`` is a number and a repeated key is an error."""
    try:
        return YAML(typ="safe", pure=True).load(source)
    except (OSError, YAMLError) as error:
        raise UsageError(f"cannot read {source}: {one_line(str(error).split('To suppress')[0])}") from error


def make_suite(fields: Any, origin: str = "the comparison") -> Suite:
    try:
        return Suite.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = ".".join(map(str, fault["loc"])) or "top level"
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{origin}: {place}: {cause}") from error


def load_suite(path: str | Path) -> Suite:
    """Read a suite file. Config files that it names are relative to its folder."""
    path = Path(path)
    suite = make_suite(parse_yaml(path), str(path))
    for task in suite.tasks.values():
        for variant in suite.variants_of(task).values():
            if variant.conf_file is not None and variant.conf_file.endswith((".yml", ".yaml", ".py")):
                variant.conf_file = str((path.parent / variant.conf_file).resolve())
    return suite
