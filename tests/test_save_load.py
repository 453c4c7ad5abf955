import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch as th
from helpers import QUICK, Corridor, same_weights, trained
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import CheckpointCallback

from sb3_vinrs import PPOVINRS, VINRSShapingCallback

STATES = np.arange(4, dtype=np.float32)[:, None]


def plain(state):
    if isinstance(state, dict):
        return {name: plain(value) for name, value in state.items()}
    return state.tolist() if isinstance(state, np.ndarray | th.Tensor) else state


@pytest.fixture
def saved(tmp_path):
    trained(alpha=0.45).save(tmp_path / "model")
    return tmp_path / "model.zip"


@pytest.mark.parametrize("keywords", [{}, {"preset": "paper"}, {"potential": "messages"}, {"train_every": 3}])
def test_a_loaded_model_goes_on_exactly_as_the_saved_one(keywords, tmp_path):
    original = trained(**keywords)
    original.save(tmp_path / "model")
    loaded = PPOVINRS.load(tmp_path / "model", Corridor(), device="cpu")
    assert plain(loaded.shaping.shaper.state()) == plain(original.shaping.shaper.state())
    for model in (original, loaded):
        model.set_random_seed(1)
        model.learn(128)
    assert same_weights(original, loaded)
    assert plain(loaded.shaping.shaper.state()) == plain(original.shaping.shaper.state())


def test_ppo_opens_our_file_and_we_open_ppos(saved, tmp_path):
    assert same_weights(PPO.load(saved), PPOVINRS.load(saved))
    ppo = PPO("MlpPolicy", Corridor(), **QUICK).learn(32)
    ppo.save(tmp_path / "ppo")
    model = PPOVINRS.load(tmp_path / "ppo", Corridor(), device="cpu", alpha=0.2)
    assert same_weights(model, ppo)
    assert model.learn(64).shaping.shaper.graph.n_nodes == 4
    assert model.shaping.settings.alpha == 0.2


def test_keywords_given_to_load_override_the_saved_ones_and_are_checked(saved):
    assert PPOVINRS.load(saved).shaping.settings.alpha == 0.45
    assert PPOVINRS.load(saved, alpha=0.9, n_epochs=7).n_epochs == 7
    with pytest.raises(ValueError, match="alpha must be"):
        PPOVINRS.load(saved, alpha=2)
    with pytest.raises(TypeError, match="Did you mean 'train_every'"):
        PPOVINRS.load(saved, trainevery=2)


@pytest.mark.parametrize("change", [{"preset": "paper"}, {"potential": "messages"}, {"vi_iterations": 9}])
def test_another_potential_takes_over_the_saved_graph(saved, change):
    model = PPOVINRS.load(saved, Corridor(), **change)
    assert model.shaping.shaper.graph.n_nodes == 4
    assert np.ptp(model.learn(64).shaping.shaper.evaluate(STATES).advice) > 0


def test_a_policy_only_file_loads_without_this_package(tmp_path):
    model = trained(potential=lambda batch: Corridor().length - batch[:, 0])
    model.save(tmp_path / "policy", policy_only=True)
    assert not [name for name in zipfile.ZipFile(tmp_path / "policy.zip").namelist() if "vinrs" in name]
    script = (
        "import sys; sys.modules['sb3_vinrs'] = None; from stable_baselines3 import PPO;"
        f"print(PPO.load('policy').predict({STATES.tolist()}, deterministic=True)[0].tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-W", "error::UserWarning", "-c", script], cwd=tmp_path)
    assert json.loads(printed) == model.predict(STATES, deterministic=True)[0].tolist()


def test_schedules_and_functions_survive_in_a_file_object():
    file = io.BytesIO()
    trained(alpha=lambda remaining: 0.25, potential=lambda batch: 2 * batch[:, 0]).save(file)
    shaping = PPOVINRS.load(file).shaping
    assert shaping.settings.alpha_at(0.5) == 0.25
    assert shaping.shaper.evaluate(STATES).value.tolist() == [0, 2, 4, 6]


def test_a_checkpoint_from_before_the_first_fit_resumes(tmp_path):
    PPOVINRS("MlpPolicy", Corridor(), **QUICK).learn(32, callback=CheckpointCallback(10, str(tmp_path)))
    model = PPOVINRS.load(tmp_path / "rl_model_10_steps.zip", Corridor())
    assert model.shaping.shaper.graph.n_nodes == 0
    assert model.learn(64).shaping.shaper.graph.n_nodes == 4


def test_the_callback_saves_and_restores_its_own_state(tmp_path):
    callback = VINRSShapingCallback(eta=2.0, alpha=lambda remaining: 0.5)
    PPO("MlpPolicy", Corridor(), **QUICK).learn(128, callback=callback)
    callback.save(tmp_path / "shaping")
    with pytest.raises(ValueError, match="Pass it again"):
        VINRSShapingCallback.load(tmp_path / "shaping")
    restored = VINRSShapingCallback.load(tmp_path / "shaping", device="cpu", alpha=0.5)
    assert restored.settings.eta == 2
    assert np.array_equal(restored.shaper.evaluate(STATES).advice, callback.shaper.evaluate(STATES).advice)
    PPO("MlpPolicy", Corridor(), **QUICK).learn(32, callback=restored)
    assert restored.shaper.graph.nodes["visits"].sum() == 160
    with pytest.raises(ValueError, match="same wrappers"):
        PPO("MlpPolicy", "CartPole-v1").learn(1, callback=VINRSShapingCallback.load(tmp_path / "shaping", alpha=0.5))


def test_an_interrupted_save_leaves_the_previous_file(saved, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        trained(seed=1).save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-30_000] + bytes(64) + data[-29_936:],  # In the shaping state.
        lambda data: data[:1000] + bytes(64) + data[1064:],  # In SB3's part.
        lambda data: b"stale.json".join(data.rsplit(b"state.json", 1)),  # In the archive's table of contents.
    ],
)
def test_a_damaged_file_is_named(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(ValueError, match=r"model\.zip is damaged"):
        PPOVINRS.load(saved)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sb3_vinrs.storage.FORMAT_VERSION", 99)
        trained().save(tmp_path / "model")
    with pytest.raises(ValueError, match=r"format 99.*Upgrade"):
        PPOVINRS.load(tmp_path / "model")


def test_a_pickle_in_the_shaping_state_is_refused_unrun(saved, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    pickled = io.BytesIO()
    np.save(pickled, np.array([Payload()]), allow_pickle=True)
    with zipfile.ZipFile(saved) as clean, zipfile.ZipFile(tmp_path / "changed.zip", "w") as changed:
        for name in clean.namelist():
            changed.writestr(name, pickled.getvalue() if name.endswith(".npy") else clean.read(name))
    with pytest.raises(ValueError, match=r"changed\.zip is damaged"):
        VINRSShapingCallback.load(tmp_path / "changed.zip")
    assert not (tmp_path / "ran").exists()
