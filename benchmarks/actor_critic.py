"""The tabular actor-critic with lambda-returns that both papers use on grids, and the exact potential beside it."""

from dataclasses import dataclass

import gymnasium as gym
import numpy as np
from scipy.special import softmax

from sb3_vinrs.advantages import shaping_reward
from sb3_vinrs.envs.board import GOAL, TRAP, WALL
from sb3_vinrs.envs.grids import MOVES, GridWorld
from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.messages import trace
from sb3_vinrs.graph.transitions import END, TransitionGraph
from sb3_vinrs.potentials.base import Potential, Scores, States
from sb3_vinrs.rollout import Rollout
from sb3_vinrs.shaper import Shaper

GAMMA = 0.99


@dataclass(frozen=True)
class Rates:
    actor: float
    critic: float
    trace: float


class ActorCritic:
    """A softmax policy and a value for each cell, updated after each episode as in Algorithm 2."""

    def __init__(self, env: gym.Env, rates: Rates, seed: int) -> None:
        self.env, self.rates, self.rng = env, rates, np.random.default_rng(seed)
        cells = env.get_wrapper_attr("tiles").size
        self.logits, self.values = np.zeros((cells, len(MOVES))), np.zeros(cells)
        env.reset(seed=seed)

    @property
    def policy(self) -> np.ndarray:
        return softmax(self.logits, axis=1)

    def play(self) -> Rollout:
        policy = self.policy
        thresholds = policy.cumsum(1)[:, :-1]
        cells, actions, rewards, ended, cut_short = [self.env.reset()[0]], [], [], False, False
        while not (ended or cut_short):
            actions.append(thresholds[cells[-1]].searchsorted(self.rng.random()))
            cell, reward, ended, cut_short, _ = self.env.step(actions[-1])
            cells.append(cell)
            rewards.append(reward)
        path, step = np.array(cells), np.arange(len(actions))[:, None]
        taken, paid, done = np.array(actions)[step], np.array(rewards)[step], step == len(step) - 1
        errors = paid + shaping_reward(self.values[path[step]], self.values[path[step + 1]], done & ended, GAMMA)
        return Rollout(
            observations={"": path},
            state=step,
            next_state=step + 1,
            actions=taken[..., None],
            action_features=np.eye(len(MOVES))[taken],
            policy_features=policy[path[step]],
            rewards=paid,
            terminated=done & ended,
            done=done,
            episode_starts=step == 0,
            advantages=trace(errors, done, GAMMA * self.rates.trace),
            gamma=GAMMA,
            gae_lambda=self.rates.trace,
        )

    def learn_episode(self, shaper: Shaper | None, alpha: float) -> int:
        """Returns its length."""
        episode = self.play()
        advantages = episode.advantages if shaper is None else shaper.shape(episode, alpha)
        cells = episode.observations[""][:-1]
        # A cell's visits share one step, or a long episode would overshoot its values.
        share = 1 / np.bincount(cells)[cells]
        np.add.at(self.values, cells, self.rates.critic * share * episode.advantages[:, 0])
        slopes = (episode.action_features - episode.policy_features)[:, 0]
        np.add.at(self.logits, cells, self.rates.actor * share[:, None] * advantages * slopes)
        return len(cells)


class ExactMessages(Potential):
    """The paper's phi-alpha-beta: Eq. 6 on the grid's true model, under the agent's current policy."""

    def __init__(self, grid: GridWorld, agent: ActorCritic) -> None:
        self.agent, self.phi = agent, np.zeros(agent.logits.shape)
        self.graph = graph = TransitionGraph(16 * grid.tiles.size)
        graph.add_states(np.arange(grid.tiles.size, dtype=np.uint64), lambda new: {})  # Cell c is node c + 1.
        places = np.argwhere((grid.tiles != WALL) & (grid.tiles != GOAL))
        place, action, move = np.indices((len(places), len(MOVES), len(MOVES))).reshape(3, -1)
        here, aim = places[place], places[place] + MOVES[move]
        there = np.where(grid.tiles[tuple(aim.T)][:, None] == WALL, here, aim)
        source, target = (1 + np.ravel_multi_index(tuple(ends.T), grid.tiles.shape) for ends in (here, there))
        tile = grid.tiles[tuple(there.T)]
        rewards = np.select([tile == GOAL, tile == TRAP], [1.0, grid.trap_reward])
        edges = graph.add_transitions(source, action[:, None], rewards, np.where(tile == GOAL, END, target), place == 0)
        self.chance = np.bincount(edges, (1 - grid.slip) * (action == move) + grid.slip / len(MOVES))

    def fit(self, labels: Labels) -> dict[str, float]:
        edges = self.graph.edges
        edges["count"] = self.chance * self.agent.policy[self.graph.sources - 1, edges["action"][:, 0]].clip(min=1e-12)
        sweeps = int(7 / (1 - GAMMA))  # The discount leaves a thousandth by then.
        exact = Labels(self.graph, np.zeros(0, int), GAMMA, sweeps)
        chain, product = exact.chain, exact.optimality
        self.phi[chain.node - 1, chain.action[:, 0]] = product / product.max()
        return {}

    def __call__(self, states: States) -> Scores:
        cells = states.observations[""]
        return Scores(np.zeros(len(cells)), self.phi[cells])
