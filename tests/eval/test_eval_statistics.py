import ir_measures
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests

from numseek.corpora.numq.catalog import build_dataset
from numseek.eval import metrics, significance


@pytest.fixture
def groups():
    rng = np.random.default_rng(0)
    return [rng.normal(mean, 0.2, size) for mean, size in ((0.5, 30), (0.6, 30), (0.55, 41))]


def reference(rankings, judgments):
    run = {query: {key: -float(rank) for rank, key in enumerate(ranking)} for query, ranking in rankings.items()}
    return {result.query_id: result.value for result in ir_measures.iter_calc([ir_measures.nDCG @ 100], judgments, run)}


def test_scores_from_true_values_agree_with_ir_measures():
    collection = build_dataset("movie-revenue")[0].sample(600)
    rng, rankings, judgments, expected = np.random.default_rng(0), {}, {}, {}
    for number, query in enumerate(collection.queries(100)):
        relevant = collection.truth.relevant(query.need)
        # From random to perfect, and from empty to deeper than the cut-off.
        ranking = np.argsort(-(relevant * rng.uniform(0, 1.2) + rng.random(len(relevant))))[: 2 * number]
        rankings[query.id] = [collection.ids[position] for position in ranking]
        judgments[query.id] = {collection.ids[position]: 1 for position in np.flatnonzero(relevant)}
        expected[query.id] = metrics.ndcg_from_mask(ranking, relevant)
    assert {0.0, 1.0} < set(expected.values())
    assert metrics.ndcg_from_judgments(rankings, judgments) == pytest.approx(expected, abs=1e-9)
    assert reference(rankings, judgments) == pytest.approx(expected, abs=1e-9)


def test_graded_scores_agree_with_ir_measures():
    rng, rankings, judgments = np.random.default_rng(0), {}, {}
    for number in range(150):
        rankings[f"q{number}"] = list(map(str, rng.permutation(300)[: 2 * number]))
        judged = rng.permutation(300)[: rng.integers(1, rng.choice([3, 250]))]
        judgments[f"q{number}"] = {str(document): int(rng.integers(-1, 4)) for document in judged}
    assert metrics.ndcg_from_judgments(rankings, judgments) == pytest.approx(reference(rankings, judgments), abs=1e-9)


def test_judged_only_drops_the_unjudged_before_cutting_at_ten():
    rankings = {"q": [*(f"unjudged{n}" for n in range(150)), "bad", "good"]}
    judgments = {"q": {"bad": 0, "good": 1}}
    assert metrics.ndcg_from_judgments(rankings, judgments) == {"q": 0}
    assert metrics.ndcg_from_judgments(rankings, judgments, judged_only=True) == {"q": pytest.approx(1 / np.log2(3))}


def test_tukey_matches_scipy(groups):
    expected = stats.tukey_hsd(*groups).pvalue[np.triu_indices(3, 1)]
    assert [pair["p"] for pair in significance.tukey_hsd(dict(zip("abc", groups, strict=True)))] == pytest.approx(
        expected
    )


def test_one_way_anova_and_the_paired_tests_match_scipy(groups):
    assert tuple(significance.one_way_anova(groups).values()) == pytest.approx(tuple(stats.f_oneway(*groups)))
    assert significance.paired_t_test(*groups[:2]) == pytest.approx(stats.ttest_rel(*groups[:2]).pvalue)
    few = [scores[:10] for scores in groups[:2]]
    exact = stats.permutation_test(few, lambda a, b: np.mean(a - b), permutation_type="samples").pvalue
    assert significance.randomization_test(*few) == pytest.approx(exact, abs=0.02)


def test_holm_and_two_way_anova_match_statsmodels():
    p_values = [0.04, 0.001, 0.6, 0.03, 0.9]
    assert significance.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    scores = np.random.default_rng(0).random((3, 2, 15)) + np.arange(3)[:, None, None] / 10
    frame = pd.DataFrame([(a, b, score) for (a, b, _), score in np.ndenumerate(scores)], columns=["a", "b", "score"])
    expected = anova_lm(ols("score ~ C(a) * C(b)", frame).fit())[["F", "PR(>F)"]].to_numpy()[:3]
    assert np.allclose([list(test.values()) for test in significance.two_way_anova(scores)], expected)


def test_scores_without_variance_give_no_nan():
    ones, halves = np.ones(5), np.full(5, 0.5)
    assert [pair["p"] for pair in significance.tukey_hsd({"a": ones, "b": ones, "c": halves})] == [1, 0, 0]
    assert significance.one_way_anova([ones, ones]) == {"F": None, "p": 1}
    assert significance.paired_t_test(ones, ones) == significance.randomization_test(ones, ones) == 1
    assert significance.paired_t_test(ones[:1], halves[:1]) == 1
