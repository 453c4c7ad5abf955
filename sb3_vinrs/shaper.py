"""Algorithm 2: from a rollout to the advantages that the policy is trained on."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import torch as th

from sb3_vinrs.advantages import blend, correlation, look_ahead_advice, printed_advice, rescale
from sb3_vinrs.backlog import STEPS_A_FIT, Backlog
from sb3_vinrs.exploration import ExplorationBonus
from sb3_vinrs.graph.identity import row_keys
from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.transitions import TransitionGraph
from sb3_vinrs.labelling import Visit, add_rollout, labels_of, note_guess, pass_values
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.advice_network import AdviceNetwork
from sb3_vinrs.potentials.base import Potential, Scores, States
from sb3_vinrs.potentials.function import FunctionPotential
from sb3_vinrs.potentials.gcn import GCNPotential
from sb3_vinrs.potentials.inputs import Layout, Part, as_batch, pack
from sb3_vinrs.potentials.paper_network import PaperNetwork
from sb3_vinrs.potentials.table import TablePotential
from sb3_vinrs.redistribution import Redistribution
from sb3_vinrs.rollout import Rollout
from sb3_vinrs.settings import Settings
from sb3_vinrs.sizing import graph_size_for
from sb3_vinrs.successes import Successes

_REMEMBERED_VISITS = 200
_REACH = 0.5  # How far real rewards correct the advice; see look_ahead_advice.
# While the advice leads, the critic's weight is raised to this power, and the advice looks further ahead in its place.
_LEADING_POWER, _LEADING_REACH = 3, 0.85
_TRUSTED_CORRELATION = 0.3  # Labels are noisy, so good advice correlates with them far from perfectly.
_EAGER_STEPS, _EAGER_SUCCESSES, _LEAST_EFFORT = 16_384, 100, 0.25
_FUNCTION_EPISODES = 300  # A user's potential fades by a factor of e in this many.


@dataclass
class _Progress:
    """
    :param informed: whether any action has yet turned out better than another
    :param label_agreement: running correlation of the advice with the graph's own
    """

    episodes: float = 0.0
    informed: bool = False
    label_agreement: float = 0.0


@dataclass
class _Advice:
    """
    :param advantages: on the critic's scale
    :param trust: from 0 to 1
    :param leads: see ``Shaper._advice_leads``
    """

    visit: Visit
    advantages: np.ndarray
    trust: float
    leads: bool = False


class Shaper:
    """
    :ivar metrics: figures about the latest rollout, for the logger
    """

    def __init__(
        self, settings: Settings, layout: Layout, basis: ActionBasis, seed: int | None, device: th.device
    ) -> None:
        self.settings, self.layout, self.basis, self.device = settings, layout, basis, device
        self.rng = np.random.default_rng(seed)
        size = graph_size_for(settings.graph_size, layout, basis, transitions=0, n_envs=0)
        self.graph = TransitionGraph(size, np.inf if settings.as_printed else _REMEMBERED_VISITS, basis.size)
        self.bonus = ExplorationBonus(layout, basis, self.graph, self.rng)
        self.redistribution = Redistribution(layout, basis.size)
        self.potential = self._make_potential()
        self.progress, self.successes, self.backlog = _Progress(), Successes(), Backlog()
        self.metrics: dict[str, float] = {}

    def _make_potential(self) -> Potential:
        if callable(self.settings.potential):
            return FunctionPotential(self.settings.potential, self.basis)
        if self.settings.potential == "messages":
            return TablePotential(self.graph, self.basis, self.settings.as_printed)
        arguments = self.layout, self.basis, self.settings, self.rng, self.device
        if self.settings.potential == "gcn":
            return GCNPotential(self.graph, *arguments)
        return (PaperNetwork if self.settings.as_printed else AdviceNetwork)(*arguments)

    def shape(self, rollout: Rollout, alpha: float) -> np.ndarray:
        """The advantages to train on, shaped (step, environment)."""
        self.metrics = {}
        advice = (self._advise_as_printed if self.settings.as_printed else self._advise)(rollout)
        critic, visit = rollout.advantages, advice.visit
        critic_weight = (1 - (1 - alpha) * advice.trust) ** (_LEADING_POWER if advice.leads else 1)
        advantages = blend(critic, advice.advantages, critic_weight)

        self.successes.count(rollout, self.graph, visit.edges)
        bonus_weight = (1 - alpha) * self.settings.exploration * self.successes.need_to_explore
        if bonus_weight > 0:
            spared = self.bonus.spared(rollout, self.successes.need_to_explore)
            advantages[spared] = advantages[spared].clip(min=np.median(advantages))
            advantages += bonus_weight * rescale(self.bonus.advantages(rollout, visit), critic)

        if not np.isfinite(advantages).all():
            raise ValueError("The advantages are NaN or infinite. Check the observations at which episodes time out.")

        self.metrics |= {"advice_weight": 1 - critic_weight, "bonus_weight": bonus_weight}
        self.metrics["agreement"] = correlation(advice.advantages, critic)
        return advantages

    def _add(self, rollout: Rollout) -> Visit:
        self.progress.episodes += rollout.done.sum() + rollout.done.size / 1000  # Endless episodes count too.
        visit = add_rollout(self.graph, self.layout, rollout)
        self.backlog.add(self.graph.edges["key"][visit.edges])
        self.metrics |= {"graph_nodes": self.graph.n_nodes, "graph_edges": self.graph.n_edges}
        return visit

    def _start_over(self) -> None:
        """The task has changed. Choices that are no longer tried would go on promising its old reward.

        The bonus keeps the run's visits, because they tell where the reward has not been looked for.
        """
        self.graph.clear()
        self.potential, self.successes, self.backlog = self._make_potential(), Successes(), Backlog()
        self.progress.informed, self.progress.label_agreement = False, 0.0

    def _labels_if_due(self, rollout: Rollout) -> Labels | None:
        effort = self._effort(rollout)
        if not self.backlog.is_due(self.settings.train_every, effort):
            return None
        return labels_of(self.graph, rollout, self.graph.find_edges(self.backlog.edge_keys)[0], effort)

    def _effort(self, rollout: Rollout) -> float:
        """Fits thin out once the run is long and the critic has had many rewards to learn from."""
        if self.settings.as_printed or self.settings.fit_steps or self._advice_leads(rollout):
            return 1.0
        youth = max(_EAGER_STEPS / (1 + self.backlog.earlier), _EAGER_SUCCESSES / (1 + self.successes.total))
        return float(np.clip(youth, _LEAST_EFFORT, 1))

    def _advise_as_printed(self, rollout: Rollout) -> _Advice:
        if not self.backlog.rollouts:  # The last rollout ended with a fit.
            self.graph.clear()
        visit = self._add(rollout)
        if labels := self._labels_if_due(rollout):
            self.metrics |= self.potential.fit(labels)
            self.backlog = self.backlog.next()
        scores = self.potential(visit.states)
        phi = scores.value[visit.here] + (scores.advice[visit.here] * rollout.action_features).sum(-1)
        mean_next_phi = (scores.value + scores.advice @ self.basis.uniform)[visit.there]
        shaped = rollout.reward_scale * printed_advice(phi, mean_next_phi, rollout)
        return _Advice(visit, shaped, trust=1.0)

    def _advise(self, paid: Rollout) -> _Advice:
        if self.successes.reward_is_gone:
            self._start_over()
        rollout = replace(paid, rewards=self.redistribution.rewards(paid))
        self.metrics["moved_rewards"] = float(np.mean(rollout.rewards != paid.rewards))
        visit = self._add(rollout)
        scores = self.potential.guess(visit.states)
        note_guess(self.graph, rollout, visit, scores.value if scores else None)
        if labels := self._labels_if_due(rollout):
            pass_values(labels)
            self.progress.informed |= labels.tell_actions_apart
            if self.progress.informed:
                self.metrics |= self.potential.fit(labels)
                scores = None
        advises = self.progress.informed or callable(self.settings.potential)
        advice = np.zeros_like(rollout.advantages)
        if advises:
            advice = self._look_ahead(rollout, visit, scores or self.potential(visit.states))
        self.backlog.note_advice(advice)
        if labels:
            self._check_advice(labels)
            self.backlog = self.backlog.next()
        leads = advises and self._advice_leads(rollout)
        return _Advice(visit, rescale(advice, rollout.advantages), self._trust(), leads)

    def _advice_leads(self, rollout: Rollout) -> bool:
        """A critic that is paid in lumps favours whatever brings the next one nearer, such as falling over. And where
        continuous actions are paid at every step, short-sighted advice settles for standing still. Advice that is read
        from frames is learned too slowly to lead."""
        steers_by_state = self.basis.low is not None and all(part.kind != "image" for part in self.layout.values())
        return self.redistribution.active or (steers_by_state and bool(rollout.rewards.all()))

    def _reach(self, rollout: Rollout) -> float:
        if self.redistribution.active:
            return _LEADING_REACH
        # A short trace is the user's word that later rewards are mostly noise.
        return min(rollout.gae_lambda**3, _LEADING_REACH) if self._advice_leads(rollout) else _REACH

    def _look_ahead(self, rollout: Rollout, visit: Visit, scores: Scores) -> np.ndarray:
        preference = (scores.advice[visit.here] * (rollout.action_features - rollout.policy_features)).sum(-1)
        reach = self._reach(rollout)
        return look_ahead_advice(preference, scores.value[visit.here], scores.value[visit.there], rollout, reach)

    def _check_advice(self, labels: Labels) -> None:
        advice = self.backlog.advice[self.graph.find_edges(self.backlog.edge_keys)[1]]
        agreement = correlation(advice, labels.backward.advantage[labels.chain.choice_of_edge[labels.recent_edges]])
        self.progress.label_agreement += min(advice.size / STEPS_A_FIT, 1) * (agreement - self.progress.label_agreement)

    def _trust(self) -> float:
        """Advice counts as far as it agrees with what the graph has seen happen."""
        progress = self.progress
        self.metrics["label_agreement"] = progress.label_agreement
        trust = np.clip(progress.label_agreement / _TRUSTED_CORRELATION, 0, 1)
        if callable(self.settings.potential):  # It cannot learn from its mistakes, so it must not have the last word.
            trust = (trust if progress.informed else 1.0) * np.exp(-progress.episodes / _FUNCTION_EPISODES)
        return float(trust)

    def evaluate(self, observations: Any) -> Scores:
        """The potential on a batch of observations (a dict of batches for a Dict space), taken before VecNormalize."""
        batch = as_batch(self.layout, observations)
        nodes = self.graph.find(row_keys(batch.values()))
        return self.potential(States(batch, np.arange(len(nodes)), pack(self.layout, batch), nodes))

    def make_room(self, transitions: int, n_envs: int) -> None:
        """Fit the graph to rollouts of this size, or refuse."""
        size = graph_size_for(self.settings.graph_size, self.layout, self.basis, transitions, n_envs)
        for graph in (self.graph, self.bonus.graph):
            graph.grow(size)

    def state(self) -> dict:
        """All that ``from_state`` needs, as JSON values and arrays. Functions among the settings become None."""
        return {
            "settings": {name: None if callable(value) else value for name, value in vars(self.settings).items()},
            "layout": [[key, asdict(part)] for key, part in self.layout.items()],
            "basis": asdict(self.basis),
            "rng": self.rng.bit_generator.state,
            "progress": asdict(self.progress),
            "successes": asdict(self.successes),
            "backlog": asdict(self.backlog),
            "graph": self.graph.state(),
            "bonus": self.bonus.state(),
            "redistribution": self.redistribution.state(),
            "potential": self.potential.state(),
        }

    @classmethod
    def from_state(cls, state: dict, settings: Settings, device: th.device) -> Self:
        """If ``settings`` ask for another kind of potential, it starts untrained, on the saved graph."""
        layout = {key: Part(**part) for key, part in state["layout"]}
        shaper = cls(settings, layout, ActionBasis(**state["basis"]).with_knots(settings.continuous_knots), 0, device)
        shaper.rng.bit_generator.state = state["rng"]
        shaper.progress, shaper.successes = _Progress(**state["progress"]), Successes(**state["successes"])
        shaper.backlog = Backlog(**state["backlog"])
        shaper.graph.load_state(state["graph"])
        shaper.bonus.load_state(state["bonus"])
        shaper.redistribution.load_state(state["redistribution"])
        if all(state["settings"][name] == getattr(settings, name) for name in ("preset", "potential")):
            shaper.potential.load_state(state["potential"])
        return shaper
