"""The estimators, inside scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator
from support import slides

import contexttree as ct
from contexttree.sklearn import ContextTreeClassifier, ContextTreeDensity

NOT_FOR_SEQUENCES = {
    **dict.fromkeys(
        [
            "n_features_in",
            "n_features_in_after_fitting",
            "classifiers_train",
            "estimators_empty_data_messages",
        ],
        "sequences have any length, so there is no number of features to hold them to",
    ),
    **dict.fromkeys(
        ["positive_only_tag_during_fit", "sample_weight_equivalence_on_dense_data", "complex_data"],
        "real and complex numbers are not symbols",
    ),
}


@pytest.fixture(scope="module")
def data():
    coin = ct.Source({"": [0.6, 0.4]}, alphabet="01")
    lines = ["".join(source.sample(80 + seed, rng=seed)) for seed in range(40) for source in (slides(), coin)]
    return lines, ["slides", "coin"] * 40


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [ContextTreeClassifier(), ContextTreeDensity()], ids=repr)
def test_the_estimator_checks(estimator):
    expected = {f"check_{name}": reason for name, reason in NOT_FOR_SEQUENCES.items()}
    results = check_estimator(estimator, expected_failed_checks=expected)
    assert sum(result["status"] == "passed" for result in results) > 35


def test_a_search_over_a_pipeline_in_two_processes(data):
    pipeline = make_pipeline(FunctionTransformer(np.char.strip), ContextTreeClassifier())
    grid = {"contexttreeclassifier__max_depth": [0, 3], "contexttreeclassifier__method": [None, ct.BIC()]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(*data)
    assert search.best_params_["contexttreeclassifier__max_depth"] == 3
    assert search.best_score_ > 0.9
    assert cross_val_score(ContextTreeClassifier(), *data, scoring="roc_auc", n_jobs=2).min() > 0.95


@pytest.mark.parametrize(
    "form", [list, tuple, np.array, pd.Series, pd.DataFrame, lambda x: list(map(list, x))]
)
def test_every_form_gives_the_library_result(data, form):
    x, y = data
    estimator = clone(ContextTreeClassifier()).fit(form(x), y)
    assert estimator.classifier_ == ct.classifier(x, y, reject=False)
    assert estimator.predict_proba(form(x)) == pytest.approx(ct.classifier(x, y).probabilities(x))


def test_a_column_of_a_frame(data):
    frame = pd.DataFrame({"line": data[0], "other": 1})
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["line"])), ContextTreeClassifier())
    assert pipeline.fit(frame, data[1]).score(frame, data[1]) > 0.9


@pytest.mark.parametrize("labels", [[10, 9], ["10", "9"], [True, False], [2.0, -1.0]], ids=str)
def test_labels_come_back_as_given(labels):
    predicted = ContextTreeClassifier().fit(["aaaa", "bbbb"], labels).predict(np.array(["a", "b"]))
    assert (predicted.tolist(), predicted.dtype) == (labels, np.array(labels).dtype)


def test_whole_weights_are_repeats(data):
    (x, y), weights = data, np.arange(80) % 3
    weighted = ContextTreeClassifier().fit(x, y, weights)
    repeated = ContextTreeClassifier().fit(np.repeat(x, weights), np.repeat(y, weights))
    assert weighted.predict_log_proba(x) == pytest.approx(repeated.predict_log_proba(x))


def test_density(data):
    usual, odd = data[0][::2], data[0][1::2]
    density = ContextTreeDensity(ct.BIC()).fit(usual)
    bits = ct.fit(ct.Sequences(usual)).log_loss(odd[0])
    assert density.score_samples([odd[0], "", "?"]) == pytest.approx([-bits * len(odd[0]) * np.log(2), 0, 0])
    assert density.score(usual) > density.score(odd)
    assert GridSearchCV(ContextTreeDensity(), {"max_depth": [0, 3]}).fit(usual).best_params_ == {
        "max_depth": 3
    }


def test_a_lone_string_is_refused(data):
    with pytest.raises(ct.DataError, match="put a single one in a list"):
        ContextTreeClassifier().fit(*data).predict("0110")


@pytest.mark.parametrize("method", ["predict", "score_samples"])
def test_a_flat_list_of_words_is_not_many_samples(method):
    estimator = ContextTreeClassifier() if method == "predict" else ContextTreeDensity()
    estimator.fit([["red", "red"], ["blue", "red"]], [0, 1])
    with pytest.raises(ct.DataError, match="Reshape your data"):
        getattr(estimator, method)(["red", "blue"])
