import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation
from helpers import QUICK, AnySpaces, Corridor, Spy, same_weights, trained
from sb3_contrib import TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import CallbackList, EveryNTimesteps
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecNormalize

from sb3_vinrs import A2CVINRS, PPOVINRS, Camera, VINRSShapingCallback

PRESETS = ["default", "paper"]


def box(*shape, low=-1, high=1, dtype=np.float32):
    return spaces.Box(low, high, shape, dtype)


def pixels(*shape):
    return box(*shape, low=0, high=255, dtype=np.uint8)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("env_id", ["CartPole-v1", "Pendulum-v1"])
def test_alpha_1_is_ppo_bit_for_bit_and_less_is_not(preset, env_id):
    def env():
        return VecNormalize(make_vec_env(env_id, 2))

    ppo = PPO("MlpPolicy", env(), **QUICK).learn(256)
    assert same_weights(ppo, trained(env(), 256, alpha=1, preset=preset))
    assert not same_weights(ppo, trained(env(), 256, alpha=0.9, preset=preset, exploration=0))


@pytest.mark.parametrize(("shaped", "plain", "keywords"), [(PPOVINRS, PPO, QUICK), (A2CVINRS, A2C, {"seed": 0})])
def test_the_class_and_the_callback_give_the_same_run(shaped, plain, keywords):
    own = shaped("MlpPolicy", Corridor(), alpha=0.5, **keywords).learn(200)
    added = plain("MlpPolicy", Corridor(), **keywords).learn(200, callback=VINRSShapingCallback(alpha=0.5))
    assert isinstance(own, plain)
    assert same_weights(own, added)
    assert not same_weights(own, plain("MlpPolicy", Corridor(), **keywords).learn(200))


def test_the_critics_targets_stay_unshaped():
    ppo, shaped = PPO("MlpPolicy", Corridor(), **QUICK).learn(32), trained(steps=32)
    assert np.array_equal(ppo.rollout_buffer.returns, shaped.rollout_buffer.returns)
    assert not np.array_equal(ppo.rollout_buffer.advantages, shaped.rollout_buffer.advantages)


def test_alpha_follows_a_schedule():
    progress = []
    trained(steps=128, alpha=lambda remaining: progress.append(remaining) or 0.5)
    assert progress[-4:] == [0.75, 0.5, 0.25, 0.0]


@pytest.mark.parametrize(("train_every", "fits"), [(1, 6), (3, 2)])
def test_the_network_is_fitted_every_n_rollouts(train_every, fits):
    model = PPOVINRS("MlpPolicy", Corridor(2), train_every=train_every, **QUICK)
    potential, calls = model.shaping.shaper.potential, []
    fit = potential.fit
    potential.fit = lambda *args: calls.append(args) or fit(*args)
    model.learn(6 * 32)
    assert len(calls) == fits


def test_the_figures_reach_the_logger(tmp_path):
    model = PPOVINRS("MlpPolicy", Corridor(2), alpha=0.4, train_every=1, **QUICK)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(256)
    header, *_, last = (line.split(",") for line in (tmp_path / "progress.csv").read_text().splitlines())
    logged = {name[6:]: float(value) for name, value in zip(header, last, strict=True) if name.startswith("vinrs/")}
    assert logged["graph_nodes"] == 2 and logged["graph_edges"] == 4
    assert 0 < logged["advice_weight"] <= 0.6
    assert 0 < logged["time_share"] < 1
    assert -1 <= logged["agreement"] <= 1
    assert logged["loss"] >= logged["base_loss"] > logged["recursive_loss"] >= 0


OBSERVATIONS = {
    "discrete": spaces.Discrete(6),
    "multi-discrete": spaces.MultiDiscrete([3, 4]),
    "multi-binary": spaces.MultiBinary(5),
    "unbounded": box(3, low=-np.inf, high=np.inf, dtype=np.float64),
    "integers": box(4, low=-9, high=9, dtype=np.int32),
    "flags": box(9, low=0, dtype=bool),
    "counts": box(3, low=0, high=999, dtype=np.uint16),
    "matrix": box(2, 3),
    "plane": box(9, 6),
    "7x7": pixels(7, 7, 3),
    "channels first": pixels(4, 84, 84),
    "channels last": pixels(210, 160, 3),
    "stacked colour": box(2, 40, 40, 3),
    "dict": spaces.Dict({"camera": pixels(40, 40, 1), "map": box(2, 7, 7), "v": box(3), "n": spaces.Discrete(3)}),
}
ACTIONS = {
    "box": box(2),
    "asymmetric": spaces.Box(np.float32([0, -5]), np.float32([1, 100])),
    "multi-discrete": spaces.MultiDiscrete([5] * 12),
    "multi-binary": spaces.MultiBinary(3),
}
SPACES = {name: (space, spaces.Discrete(3)) for name, space in OBSERVATIONS.items()}
SPACES |= {f"{name} actions": (box(3), space) for name, space in ACTIONS.items()}


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("pair", SPACES.values(), ids=SPACES)
def test_every_space_gets_a_vin_that_learns_and_survives_saving(pair, preset, tmp_path):
    env = AnySpaces(*pair)
    model = trained(env, 64, "MultiInputPolicy" if isinstance(pair[0], spaces.Dict) else "MlpPolicy", preset=preset)
    shaper = model.shaping.shaper
    assert shaper.graph.n_nodes == 4 or isinstance(pair[0], spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)
    states = env.states
    batch = {key: np.array([s[key] for s in states]) for key in states[0]} if isinstance(states[0], dict) else states
    advice = shaper.evaluate(batch).advice
    assert np.isfinite(advice).all() and np.ptp(advice, axis=0).max() > 0
    model.save(tmp_path / "model")
    assert np.array_equal(PPOVINRS.load(tmp_path / "model", device="cpu").shaping.shaper.evaluate(batch).advice, advice)


@pytest.mark.parametrize("keywords", [{}, {"use_sde": True, "policy_kwargs": {"squash_output": True}}])
def test_the_policys_mean_over_continuous_actions_matches_what_it_does(keywords):
    spy, env = Spy(), make_vec_env(lambda: AnySpaces(box(3), ACTIONS["asymmetric"]), 32)
    PPO("MlpPolicy", env, sde_sample_freq=1, **QUICK | keywords | {"batch_size": 1024}).learn(1024, callback=spy)
    (rollout,) = spy.rollouts
    np.testing.assert_allclose(rollout.policy_features.mean((0, 1)), rollout.action_features.mean((0, 1)), atol=0.04)


class Masked(AnySpaces):
    def action_masks(self):
        return np.resize([True, False, True], np.sum(getattr(self.action_space, "nvec", 3)))


@pytest.mark.parametrize("actions", [spaces.Discrete(3), spaces.MultiDiscrete([3, 3])])
def test_advice_never_counts_a_masked_action(actions):
    spy = Spy()
    MaskablePPO("MlpPolicy", Masked(box(3), actions), **QUICK).learn(64, callback=spy)
    features = spy.rollouts[-1].policy_features
    assert not features[..., 1::3].any() and features[..., 0::3].all()


@pytest.mark.parametrize(("algorithm", "policy"), [(TRPO, "MlpPolicy"), (RecurrentPPO, "MlpLstmPolicy")])
def test_the_callback_shapes_sb3_contribs_algorithms(algorithm, policy):
    def run(callback):
        return algorithm(policy, Corridor(), n_steps=32, batch_size=32, seed=0).learn(64, callback=callback)

    assert same_weights(run(None), run(VINRSShapingCallback(alpha=1)))
    assert not same_weights(run(None), run(VINRSShapingCallback()))


DEGENERATE = {
    "no reward": Corridor(reward=lambda arrived: 0.0),
    "constant reward": Corridor(10**6, reward=lambda arrived: -1.0),
    "one-step episodes": Corridor(1, limit=1),
    "single state": AnySpaces(spaces.Discrete(1), spaces.Discrete(1)),
}


@pytest.mark.parametrize("keywords", [{}, {"preset": "paper"}, {"potential": "messages"}, {"gamma": 1.0}])
@pytest.mark.parametrize("env", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_tasks_train_normally(env, keywords):
    assert all(parameter.isfinite().all() for parameter in trained(env, **keywords).policy.parameters())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"alpha": 1.5}, "alpha must be from 0 .* to 1 .* not 1.5"),
        ({"alpha": "0.5"}, "alpha must be"),
        ({"alpha": float("nan")}, "alpha must be"),
        ({"alpha": lambda remaining: 2 * remaining}, "alpha must be"),
        ({"eta": -1}, "eta must be a number from 0 up"),
        ({"train_every": 0}, "train_every must be a whole number from 1 up"),
        ({"vi_iterations": 2.5}, "vi_iterations must be a whole number"),
        ({"preset": "Paper"}, r"preset must be one of \['default', 'paper'\]"),
        ({"potential": "cnn"}, "potential must be one of"),
        ({"alhpa": 0.5}, "Unknown keyword 'alhpa'. Did you mean 'alpha'?"),
    ],
)
def test_a_bad_keyword_is_named_at_set_up(keywords, message):
    for make in (VINRSShapingCallback, lambda **bad: PPOVINRS("MlpPolicy", Corridor(), **bad)):
        with pytest.raises((TypeError, ValueError), match=message):
            make(**keywords)


def test_sizes_that_cannot_work_are_refused_at_set_up():
    with pytest.raises(ValueError, match="Raise graph_size"):
        PPOVINRS("MlpPolicy", Corridor(), graph_size=100)
    with pytest.raises(ValueError, match=r"GB.*Lower graph_size"):
        PPOVINRS("MlpPolicy", AnySpaces(box(200_000), spaces.Discrete(2)), graph_size=4_000_000, **QUICK)
    with pytest.raises(ValueError, match=r"at most.*Lower graph_size"):
        PPOVINRS("MlpPolicy", Corridor(), graph_size=1e12)
    with pytest.raises(ValueError, match=r"GB.*Lower vi_iterations"):
        PPOVINRS("MlpPolicy", Corridor(), vi_iterations=1e9)
    with pytest.raises(ValueError, match=r"GB.*Lower n_steps"):
        PPOVINRS("MlpPolicy", Camera(gym.make("sb3_vinrs/FourRooms-v0"), size=2000), n_steps=500_000, batch_size=100)


def test_an_unsupported_space_is_refused_at_set_up():
    from sb3_vinrs.potentials.actions import ActionBasis
    from sb3_vinrs.potentials.inputs import layout_of

    with pytest.raises(ValueError, match=r"observation space Text.*FlattenObservation"):
        layout_of(spaces.Dict({"mission": spaces.Text(5)}))
    with pytest.raises(ValueError, match=r"action space Tuple.*Wrap it"):
        ActionBasis.of(spaces.Tuple([spaces.Discrete(2)]), 3)
    with pytest.raises(ValueError, match=r"observation space Text"):
        PPOVINRS("MlpPolicy", AnySpaces(spaces.Text(5), spaces.Discrete(2)))


def test_a_placement_that_cannot_work_is_refused_before_the_first_step():
    shaping = VINRSShapingCallback
    for algorithm, callback, message in [
        (DQN, shaping(), "DQN has none. Use an on-policy"),
        (PPOVINRS, shaping(), "attached twice"),
        (PPO, [shaping(), CallbackList([shaping()])], "attached twice"),
        (PPO, EveryNTimesteps(5, shaping()), "Inside EveryNTimesteps"),
        (PPO, EveryNTimesteps(5, CallbackList([shaping()])), "Inside EveryNTimesteps"),
    ]:
        model = algorithm("MlpPolicy", Corridor())
        with pytest.raises((TypeError, ValueError), match=message):
            model.learn(10, callback=callback)
        assert model.num_timesteps == 0


@pytest.mark.parametrize(
    ("env", "keywords", "message"),
    [
        (
            Corridor(1, reward=lambda arrived: np.inf),
            {},
            "Environment 0 returned a NaN or infinite reward at timestep 1",
        ),
        (Corridor(), {"potential": lambda batch: batch[:, 0] * np.nan}, "potential function returned nan for"),
        (
            TransformObservation(Corridor(), lambda x: np.where(x > 1, np.nan, x), None),
            {},
            "NaN or infinite observation",
        ),
        (Corridor(), {"potential": lambda batch: 1.0}, "one number for each observation"),
    ],
)
def test_bad_numbers_stop_training_before_they_reach_the_weights(env, keywords, message):
    model = PPOVINRS("MlpPolicy", env, **QUICK | keywords)
    with pytest.raises(ValueError, match=message):
        model.learn(64)
    assert same_weights(model, PPO("MlpPolicy", env, **QUICK))


@pytest.mark.parametrize(
    ("space", "given", "used"),
    [
        (box(3), None, 4),
        (pixels(3, 7, 7), None, 4),
        (pixels(3, 11, 11), None, 12),
        (pixels(3, 29, 29), None, 16),
        (pixels(3, 11, 11), 0, 0),
    ],
)
def test_value_iteration_reaches_further_on_larger_grids(space, given, used):
    model = PPOVINRS("MlpPolicy", AnySpaces(space, spaces.Discrete(2)), vi_iterations=given, **QUICK)
    assert model.shaping.shaper.potential.network.planner.iterations == used


def test_short_rollouts_share_a_fit_that_sees_all_their_steps():
    model = A2CVINRS("MlpPolicy", Corridor(2), n_steps=8, seed=0)
    potential, sizes = model.shaping.shaper.potential, []
    fit = potential.fit
    potential.fit = lambda labels: sizes.append(len(labels.recent_edges)) or fit(labels)
    model.learn(2000)
    assert sizes == sorted(sizes) and (sizes[0], sizes[-2:]) == (8, [256, 256])


@pytest.mark.parametrize("preset", PRESETS)
def test_steps_that_the_graph_dropped_before_their_fit_are_left_out(preset):
    shaper = trained("Pendulum-v1", 256, train_every=8, graph_size=70, preset=preset).shaping.shaper
    assert shaper.graph.n_nodes == 70 and np.isfinite(shaper.metrics["loss"])


class Reach(AnySpaces):
    """Pays more the nearer the action is to 1."""

    def step(self, action):
        return self.states[0], -float(np.abs(action - 1).sum()), True, False, {}


@pytest.mark.parametrize("low", [-np.finfo(np.float32).max, -1.0])
def test_advice_points_the_right_way_in_an_action_box_as_wide_as_sb3_allows(low):
    actions = box(1, low=low, high=np.finfo(np.float32).max)
    shaper = trained(Reach(box(3), actions), 256, fit_steps=256, learning_rate=0).shaping.shaper
    phi = (
        shaper.basis.features(np.array([[-1.0], [0.0], [1.0]]))
        @ shaper.evaluate(Reach(box(3), actions).states).advice[0]
    )
    assert phi[0] < phi[1] < phi[2]
