import gymnasium as gym
import matplotlib.image
import pytest
from helpers import QUICK, trained
from stable_baselines3 import PPO

from sb3_vinrs import VINRSShapingCallback, register
from sb3_vinrs.experiments.cli import main
from sb3_vinrs.experiments.inspection import inspect_model
from sb3_vinrs.experiments.manager import EntryManager


@pytest.mark.parametrize(
    ("env_id", "pictures"),
    [
        ("sb3_vinrs/FourRoomsRandom-v0", ["episode", "potential", "maps"]),
        ("sb3_vinrs/PointMassMulti-v0", ["episode", "potential"]),
        ("FrozenLake-v1", ["episode", "potential"]),
        ("CartPole-v1", ["episode"]),
    ],
)
def test_each_task_gets_the_pictures_that_suit_it(env_id, pictures, tmp_path):
    callback = VINRSShapingCallback()
    model = PPO("MlpPolicy", env_id, **QUICK).learn(128, callback=callback)
    files = inspect_model(model, gym.make(env_id), tmp_path, shaping=callback)
    assert [file.stem for file in files] == pictures
    assert all(matplotlib.image.imread(file).std() > 0 for file in files)


def test_the_command_rebuilds_a_zoo_runs_environment(tmp_path, capsys):
    register()
    entry = {"policy": "MlpPolicy", "n_timesteps": 64, "n_steps": 64, "normalize": True}
    manager = EntryManager("ppo_vinrs", "MountainCar-v0", entry, str(tmp_path))
    manager.save_trained_model(manager.setup_experiment()[0].learn(64))
    assert main(["inspect", f"{manager.save_path}/MountainCar-v0.zip", "--output", str(tmp_path / "out")]) == 0
    assert sorted(file.stem for file in tmp_path.glob("out/*.png")) == ["episode", "potential"]


def test_what_cannot_be_inspected_gets_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = trained("CartPole-v1", 32)
    model.save("model")
    model.save("policy", policy_only=True)
    for args, message in [
        (["nope.zip"], "no file"),
        (["model.zip"], "--env"),
        (["model.zip", "--env", "Acrobot-v1"], "spaces do not match"),
        (["policy.zip", "--env", "CartPole-v1"], "no potential"),
    ]:
        assert main(["inspect", *args]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
