import re
from pathlib import Path

import pytest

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
