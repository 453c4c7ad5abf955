import numpy as np
import pytest

from sb3_vinrs.experiments.episodes import Goal
from sb3_vinrs.experiments.metrics import learning_curve
from sb3_vinrs.experiments.statistics import band, estimate, geometric_mean_ratio, iqm


def test_the_interquartile_mean_drops_a_quarter_from_each_end():
    assert iqm(np.array([100, 1, 2, 3, 4, 5, 6, -100])) == 3.5
    assert iqm(np.array([0, 1, 2, 6, 100])) == 3


def test_the_interval_matches_the_exact_bootstrap_distribution():
    # A resample of [0, 1, 2] has mean 0 with probability 1/27, which is above 2.5%; likewise for 2.
    assert vars(estimate([np.array([0.0, 1, 2])])) == {"value": 1, "low": 0, "high": 2}
    low, high = band(np.array([[0.0, 1, 2], [10, 20, 30]]))
    assert (low.tolist(), high.tolist()) == ([0, 10], [2, 30])


def test_the_interval_matches_normal_theory_on_a_large_sample():
    # The 25% trimmed mean of a standard normal has an asymptotic variance of 1.195 / n.
    result = estimate([np.random.default_rng(0).normal(size=1000)])
    assert (result.high - result.low) / 2 == pytest.approx(1.96 * (1.195 / 1000) ** 0.5, rel=0.12)


def test_one_seed_has_no_interval():
    result = estimate([np.array([4.0]), np.array([2.0, 2.0])], np.divide)
    assert result.value == 2 and np.isnan(result.low)


@pytest.mark.filterwarnings("ignore:.*degenerate")
def test_a_task_counts_for_8_at_most_in_the_geometric_mean():
    ones = np.ones(3)
    assert geometric_mean_ratio([(100 * ones, ones), (2 * ones, ones)]).value == pytest.approx(4)


def test_solving_takes_a_full_window_that_meets_every_condition():
    returns, lengths = [0.0] * 10 + [1.0] * 30, [100] * 15 + [10] * 25
    assert Goal(threshold=0.9).first_met(returns, lengths) == 27
    assert Goal(threshold=0.9, max_length=10).first_met(returns, lengths) == 34
    assert Goal(threshold=0.0).first_met(returns, lengths) == 19
    assert Goal(threshold=0.0).first_met(returns[:19], lengths[:19]) is None
    assert Goal().first_met(returns, lengths) is None


def test_a_learning_curve_uses_only_episodes_that_have_ended():
    curve = learning_curve([50, 100, 201], [2.0, 4.0, 99.0], budget=200, before_first=-1.0)
    assert curve.tolist() == [-1] * 49 + [2] * 50 + [3] * 101
