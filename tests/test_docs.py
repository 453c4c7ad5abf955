import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from helpers import QUICK, Corridor, same_weights
from stable_baselines3 import PPO

from sb3_vinrs.experiments.cli import _parser, _suite
from sb3_vinrs.experiments.suite import load_suite
from sb3_vinrs.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(("page", "leaves"), [("usage.md", "agent.zip"), ("compare.md", "inspection/potential.png")])
def test_the_python_examples_run(page, leaves, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert (tmp_path / leaves).exists()


def test_the_example_suite_reads(tmp_path):
    (tmp_path / "suite.yml").write_text(*blocks("compare.md", "yaml"))
    assert list(load_suite(tmp_path / "suite.yml").tasks) == ["rooms", "car"]


def test_every_keyword_is_documented():
    assert Settings.keywords() <= set(re.findall(r"^\| `(\w+)` \|", (DOCS / "usage.md").read_text("utf-8"), re.M))


def test_the_example_of_a_comparison_method_runs(capsys):
    exec(blocks("papers.md", "python")[0].replace("n_steps=256", "n_steps=256, verbose=1"), {})
    assert "intrinsic_reward" in capsys.readouterr().out


def test_the_readmes_added_line_shapes_a_script():
    model = PPO("MlpPolicy", Corridor(), **QUICK)
    exec(blocks("../README.md", "python")[0].replace("100_000", "32"), {"model": model})
    assert not same_weights(model, PPO("MlpPolicy", Corridor(), **QUICK).learn(32))


@pytest.mark.parametrize("page", ["../README.md", "compare.md", "results.md"])
def test_the_commands_name_suites_tasks_and_variants_that_exist(page, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    text = (DOCS / page).read_text("utf-8").replace("\\\n", " ")
    commands = re.findall(r"sb3-vinrs (compare --(?:env|suite benchmarks)[^`\n]*)", text)
    assert commands and all(_suite(_parser().parse_args(shlex.split(command))).tasks for command in commands)


def test_the_map_of_equations_names_code_that_exists():
    section = (DOCS / "papers.md").read_text("utf-8").split("## From equations to code")[1].split("\n## ")[0]
    names = re.findall(r"`([\w.]+)`", section)
    assert names and all(callable(pkgutil.resolve_name(f"sb3_vinrs.{name}")) for name in names)
