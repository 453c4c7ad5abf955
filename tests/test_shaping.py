"""What the default preset does to learning."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import QUICK, Corridor, trained
from scipy.stats import mannwhitneyu
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from sb3_vinrs import PPOVINRS

LENGTH, GAMMA = 6, 0.9
STATES = np.arange(LENGTH, dtype=np.float32)[:, None]


def optimal_value(observations):
    return GAMMA ** (LENGTH - 1 - observations[:, 0])


class Watch(BaseCallback):
    """Keeps what the last rollout gave to PPO."""

    def _on_step(self):
        return True

    def _on_rollout_end(self):
        buffer = self.model.rollout_buffer
        self.states, self.actions = buffer.observations.ravel().copy(), buffer.actions.ravel().copy()
        self.advantages = buffer.advantages.ravel().copy()


@pytest.mark.parametrize("potential", [optimal_value, "messages", "vin"])
def test_a_good_potential_favours_the_optimal_action_in_every_state(potential):
    watch = Watch()
    keywords = QUICK | {"n_steps": 2048, "batch_size": 2048, "learning_rate": 0.0, "gamma": GAMMA}
    PPOVINRS("MlpPolicy", Corridor(LENGTH), alpha=0, exploration=0, potential=potential, **keywords).learn(4096, watch)
    for state in range(LENGTH):
        left, right = (watch.advantages[(watch.states == state) & (watch.actions == a)].mean() for a in (0, 1))
        assert right > left


def test_a_misleading_potential_loses_its_weight():
    def weight(potential):
        model = trained(Corridor(LENGTH), 512, n_steps=512, gamma=GAMMA, potential=potential)
        return model.shaping.shaper.metrics["advice_weight"]

    assert weight(lambda observations: -10 * observations[:, 0]) == 0
    assert weight(optimal_value) > 0.5


@pytest.mark.parametrize("reward", [0.0, -1.0])
def test_advice_has_no_weight_until_actions_differ(reward):
    metrics = trained(Corridor(10**6, 50, lambda arrived: reward), 256).shaping.shaper.metrics
    assert metrics["advice_weight"] == 0
    assert metrics["bonus_weight"] > 1


@pytest.mark.parametrize("reward", [lambda arrived: float(arrived), lambda arrived: -1.0])
def test_the_bonus_fades_with_success(reward):
    assert trained(Corridor(1, reward=reward), 512).shaping.shaper.metrics["bonus_weight"] == 0


def test_the_scale_of_rewards_does_not_change_the_advice():
    def advice(scale):
        model = trained(Corridor(LENGTH, reward=lambda arrived: scale * arrived), 256, n_steps=256)
        return model.shaping.shaper.evaluate(STATES).advice / scale

    for scale in (1e-3, 1e3):
        np.testing.assert_allclose(advice(scale), advice(1.0), rtol=0.02, atol=1e-4)


def test_evaluate_takes_images_as_the_environment_gives_them_and_names_a_wrong_shape():
    from helpers import AnySpaces

    env = AnySpaces(gym.spaces.Box(0, 255, (9, 9, 3), np.uint8), gym.spaces.Discrete(2))
    shaper, images = trained(env).shaping.shaper, np.array(env.states)
    assert np.array_equal(shaper.evaluate(images).advice, shaper.evaluate(np.moveaxis(images, -1, 1)).advice)
    with pytest.raises(ValueError, match="batch of observations"):
        shaper.evaluate(images[0])


@pytest.mark.slow
def test_shaping_learns_four_rooms_faster_than_ppo():
    def goals_reached(algorithm, seed):
        env = make_vec_env("sb3_vinrs/FourRooms-v0", 8, env_kwargs={"size": 17})
        algorithm("MlpPolicy", env, n_steps=64, batch_size=256, n_epochs=8, learning_rate=2e-3, seed=seed).learn(8000)
        return sum(sum(monitor.get_episode_rewards()) for monitor in env.envs)

    shaped, plain = ([goals_reached(algorithm, seed) for seed in range(5)] for algorithm in (PPOVINRS, PPO))
    assert mannwhitneyu(shaped, plain, alternative="greater").pvalue < 0.05
    assert np.median(shaped) > 2 * np.median(plain)


class Pit(Corridor):
    """Action 0 ends the episode with nothing, and action 1 with a reward one time in five."""

    def step(self, action):
        return self.observe(), float(action == 1 and self.np_random.random() < 0.2), True, False, {}


def test_the_bonus_fades_where_most_episodes_must_fail():
    assert trained(Pit(), 1024).shaping.shaper.metrics["bonus_weight"] == 0


class Penalised(Corridor):
    """Action 0 costs 10, and no reward is ever found."""

    def step(self, action):
        return self.observe(), -10.0 * (action == 0), False, False, {}


def test_a_penalised_action_survives_only_while_the_agent_explores():
    def chance(exploration):
        model = trained(Penalised(), 1024, n_epochs=4, learning_rate=3e-3, exploration=exploration)
        return model.policy.get_distribution(model.policy.obs_to_tensor(STATES[:1])[0]).distribution.probs[0, 0]

    assert chance(0) < 0.01 < 0.05 < chance(2)


def test_advice_is_dropped_and_the_bonus_returns_when_the_reward_is_gone():
    env = Corridor(1, limit=4)
    model = trained(env, 512)
    assert model.shaping.shaper.metrics["bonus_weight"] == 0
    env.length, env.reward = 10**6, lambda arrived: 0.0
    shaper = model.learn(256).shaping.shaper
    assert not shaper.graph.edges["reward"].any()
    assert shaper.metrics["advice_weight"] == 0
    assert shaper.metrics["bonus_weight"] == pytest.approx(1.4)


class PaidOnLeaving(gym.Env):
    """Each step earns 1, all paid when action 0 ends the episode. So staying is best, though leaving is what pays."""

    observation_space, action_space = gym.spaces.Box(0, 1, (1,)), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.earned = 0.0
        return self.np_random.random(1, np.float32), {}

    def step(self, action):
        self.earned += 1
        return self.np_random.random(1, np.float32), self.earned * (action == 0), action == 0, False, {}


def test_a_reward_that_is_paid_at_the_end_does_not_make_ending_look_good():
    def gain_of_staying(alpha):
        watch = Watch()
        keywords = QUICK | {"n_steps": 1024, "batch_size": 1024, "learning_rate": 0.0, "gae_lambda": 0.3}
        PPOVINRS("MlpPolicy", PaidOnLeaving(), alpha=alpha, **keywords).learn(2048, watch)
        return watch.advantages[watch.actions == 1].mean() - watch.advantages[watch.actions == 0].mean()

    assert gain_of_staying(alpha=1) < 0 < gain_of_staying(alpha=0.6)


class Throttle(gym.Env):
    """Each step pays its action, but never less than ``least``."""

    action_space = gym.spaces.Box(-1, 1, (1,))

    def __init__(self, least, shape):
        self.least, self.observation_space = least, gym.spaces.Box(0, 1, shape)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.random(self.observation_space.shape, np.float32), {}

    def step(self, action):
        return self.reset()[0], max(float(action[0]), self.least), True, False, {}


@pytest.mark.parametrize("least, shape, weight", [(-1.0, (1,), 1 - 0.5**3), (0.0, (1,), 0.5), (-1.0, (5, 5), 0.5)])
def test_advice_from_states_leads_where_continuous_actions_are_paid_at_every_step(least, shape, weight):
    metrics = trained(Throttle(least, shape), 512, n_steps=256, alpha=0.5).shaping.shaper.metrics
    assert metrics["advice_weight"] == pytest.approx(weight)


@pytest.mark.parametrize(
    ("earlier", "successes", "keywords", "share"),
    [(0, 1e4, {}, 1), (10**6, 0, {}, 1), (10**6, 1e4, {}, 0.25), (10**6, 1e4, {"fit_steps": 32}, 1)],
)
def test_fits_thin_out_only_after_many_steps_and_many_successes(earlier, successes, keywords, share):
    model = PPOVINRS("MlpPolicy", Corridor(LENGTH), **QUICK | {"n_steps": 256} | keywords)
    shaper = model.shaping.shaper
    shaper.backlog.earlier, shaper.successes.total = earlier, successes
    model.learn(1024)
    assert shaper.state()["potential"]["optimizer"]["0"]["step"] == 32 * share
