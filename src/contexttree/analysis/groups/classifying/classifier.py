"""One smoothed model for each class, and Bayes' rule."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import numpy as np

from contexttree import seam
from contexttree.analysis.groups import scoring
from contexttree.analysis.groups.alignment import widened
from contexttree.analysis.groups.classifying import novelty
from contexttree.analysis.groups.contrast import contrast
from contexttree.counting.counts import Boundary
from contexttree.data.alike import common_alphabet
from contexttree.data.alphabet import Alphabet, Symbol, as_symbol
from contexttree.data.cases import new_cases, training_cases
from contexttree.data.packing import Unknown
from contexttree.data.phases import MAX_PERIOD
from contexttree.data.sequences import Data, Sequences
from contexttree.data.strands import forward_strand, is_mirrored, with_both_strands
from contexttree.data.summary import Origin
from contexttree.data.table import Table
from contexttree.errors import DataError, ModelError, OptionError, require_whole
from contexttree.methods.fit import fit
from contexttree.methods.method import Method
from contexttree.methods.predictive import Predictive, predicting_method
from contexttree.models.model import Model
from contexttree.models.periodic import Fitted, PeriodicModel
from contexttree.models.score import MAX_PROBABILITIES
from contexttree.runtime import threads
from contexttree.runtime.console import fit_for_console
from contexttree.runtime.threads import Executor

Priors = Literal["uniform"] | Mapping[Any, float] | Iterable[float]


class Classifier:
    """A model and a prior for each class. `classifier` trains one, and it can be made of fitted models too.

    Wherever it takes data, a list of strings is many sequences, but one if the symbols are words. Each may be a
    whole case or a fragment. A symbol that no class has seen is a gap, unless `unknown="error"`, and data that
    holds only such symbols is refused with a `DataError`.

    Args:
        models: For each class, its model. Labels are strings or integers.
        priors: "uniform", a mapping from the classes, or a list in their order. Only the ratios matter.
        allowances: For each class, how badly its own sequences may fit, as `classifier` measures it. Without
            them, no sequence is turned away for its fit.

    Attributes:
        classes: The labels, in the order of every column.
        models: The model of each class, all over one `alphabet`.
        priors: The probability of each class.

    Raises:
        DataError: The models' data was not read alike.

    Examples:
        >>> models = {"runs": ct.fit("aaaabbbb" * 20), "zigzag": ct.fit("ab" * 80)}
        >>> ct.Classifier(models).predict(["aaab", "baba"]).tolist()
        ['runs', 'zigzag']
    """

    def __init__(
        self,
        models: Mapping[Any, Fitted],
        priors: Priors = "uniform",
        allowances: Iterable[Iterable[float]] | None = None,
    ) -> None:
        if not isinstance(models, Mapping) or not all(isinstance(m, Fitted) for m in models.values()):
            raise ModelError("Classifier takes a mapping from classes to models: ct.classifier takes data")
        self.classes = _checked_classes(models)
        self.alphabet = common_alphabet(models)
        self.models = {
            label: _widened(model, self.alphabet)
            for label, model in zip(self.classes, models.values(), strict=True)
        }
        self.priors = _checked_priors(priors, self.classes)
        self.allowances = [list(map(float, some)) for some in allowances or [()] * len(models)]
        if len(self.allowances) != len(models) or max(map(len, self.allowances)) > len(novelty.LENGTHS):
            raise ModelError("allowances must be those of a trained classifier with the same classes")

    @property
    def context_alphabet(self) -> Alphabet:
        """The symbols of a past, which are those of `alphabet`."""
        return self.alphabet

    @property
    def origin(self) -> Origin:
        """How `ct.read(path, like=classifier)` reads: as in training, but each sequence once."""
        origin = next(iter(self.models.values())).origin
        return replace(origin, options=origin.options.without("both_strands", "weight", "frequency"))

    def encode(self, x: Data, unknown: Unknown = "gap") -> Sequences:
        """New data as sequences over this alphabet.

        Examples:
            >>> ct.classifier({"x": "aab", "y": "abb"}).encode(["ab", "a?b"]).lengths.tolist()
            [2, 3]
        """
        return new_cases(x, self.alphabet, unknown)

    def log_likelihoods(self, x: Data, *, unknown: Unknown = "gap") -> np.ndarray:
        """ln P(sequence | class), with a row for each sequence and a column for each class.

        Of a sequence's probabilities as a whole case and as a fragment, the higher counts. With a period, it
        is taken for a fragment, and gets the mean of its probabilities over the phases.

        Examples:
            >>> ct.classifier({"x": "aab", "y": "abb"}).log_likelihoods(["aa", "ab", "bb"]).shape
            (3, 2)
        """
        data = self.encode(x, unknown)
        if (size := len(data) * len(self.classes)) > MAX_PROBABILITIES:
            raise DataError(
                f"that is {size:,} probabilities, and the limit is {MAX_PROBABILITIES:,}: split the data"
            )
        return scoring.log_likelihoods(list(self.models.values()), data)

    def log_probabilities(self, x: Data, *, unknown: Unknown = "gap") -> np.ndarray:
        """The natural logarithms of `probabilities`, which do not round to 0 on long sequences.

        Examples:
            >>> logs = ct.classifier({"x": "aab", "y": "abb"}).log_probabilities("a" * 9999)
            >>> np.isfinite(logs).tolist()
            [[True, True]]
        """
        return self._log_posteriors(self.log_likelihoods(x, unknown=unknown))

    def probabilities(self, x: Data, *, unknown: Unknown = "gap") -> np.ndarray:
        """P(class | sequence), with a row for each sequence, given that it belongs to one of the classes.

        Examples:
            >>> ct.classifier({"x": "aab", "y": "abb"}).probabilities(["ab"]).round(2).tolist()
            [[0.5, 0.5]]
        """
        return np.exp(self.log_probabilities(x, unknown=unknown))

    def predict(self, x: Data, *, reject: bool = True, unknown: Unknown = "gap") -> np.ndarray:
        """The likeliest class of each sequence, or None for none of them.

        Args:
            x: The sequences.
            reject: Answer None for a sequence without symbols, or with a gap before most of them, as a protein
                has among bases; and for one that its likeliest class fits worse than it fits 99 in 100 of its
                own. If false, every sequence gets a class.
            unknown: What a symbol outside the alphabet is.

        Examples:
            >>> trained = ct.classifier({"runs": "aaaabbbb" * 99, "zigzag": "ab" * 400})
            >>> trained.predict(["aaaabbbbaa", "bababa", "aab" * 30]).tolist()
            ['runs', 'zigzag', None]
        """
        data = self.encode(x, unknown)
        return self._answers(data, self.log_likelihoods(data), reject)

    def classify(
        self,
        x: Data,
        *,
        probabilities: bool = False,
        bits: bool = False,
        reject: bool = True,
        unknown: Unknown = "gap",
    ) -> Table:
        """What `predict` answers, with its grounds.

        Args:
            x: The sequences.
            probabilities: Add a column `P(CLASS)` for each class.
            bits: Add a column `bits(CLASS)` for each class: its model's loss, in bits a symbol.
            reject: As in `predict`.
            unknown: What a symbol outside the alphabet is.

        Returns:
            A row for each `sequence`: its number of `symbols`, its `class` and the `probability` of that, which
            are None for none of the classes, and its `label` if the data has any.

        Examples:
            >>> ct.classifier({"x": "aaab" * 50, "y": "ab" * 99}).classify(["abab"], bits=True).columns
            ['sequence', 'symbols', 'class', 'probability', 'bits(x)', 'bits(y)']
        """
        data = self.encode(x, unknown)
        logs = self.log_likelihoods(data)
        answers, chances = self._answers(data, logs, reject), np.exp(self._log_posteriors(logs))
        columns = {
            "sequence": np.arange(1, len(data) + 1) if data.names is None else data.names,
            "symbols": data.usable(),
            "class": answers,
            "probability": np.ma.array(chances.max(axis=1), mask=[answer is None for answer in answers]),
        }
        if data.labels is not None:
            columns["label"] = data.labels
        if probabilities:
            columns |= {f"P({label})": chances[:, code] for code, label in enumerate(self.classes)}
        if bits:
            losses = np.ma.divide(-logs / math.log(2), data.usable()[:, None])
            columns |= {f"bits({label})": losses[:, code] for code, label in enumerate(self.classes)}
        return Table.of(**columns)

    def contrast(self, *pair: Symbol, top: int = 10) -> Table:
        """The contexts that best tell two classes apart.

        Args:
            pair: Two of the classes. If there are only two, they need not be named.
            top: How many contexts.

        Returns:
            A row for each `context`. `bits` is what it adds to the evidence for the true class, on average over
            all symbols. `next` is the symbol on which the classes disagree most, and beside it is the
            probability that each predicts. For observed frequencies, see `permutation_test`.

        Raises:
            OptionError: The pair is not two different classes.

        Examples:
            >>> ct.classifier({"x": "aab" * 99, "y": "aac" * 99}).contrast(top=1)["context"]
            ['aa']
        """
        require_whole("top", top, 1)
        codes = [self.classes.code(label) for label in pair or self.classes]
        if None in codes or len(codes) != 2 or codes[0] == codes[1]:
            raise OptionError(f"name two of the classes {self.classes.preview()}")
        a, b = (self.classes[cast(int, code)] for code in codes)
        one, other = self.models[a].parts, self.models[b].parts
        if one.keys() != other.keys():
            raise OptionError(f"{a!r} and {b!r} have different periods, so their contexts do not correspond")
        rows = [
            {"part": name} | row if name else row
            for name in one
            for row in contrast(cast(Model, one[name]), cast(Model, other[name]), (str(a), str(b)), top)
        ]
        return Table(sorted(rows, key=lambda row: row["bits"], reverse=True)[:top])

    def table(self) -> Table:
        """A row for each class: its prior, the size of its training data, and the size of its tree.

        Examples:
            >>> ct.classifier(["ab", "ba", "aa", "bb"], list("xxxy")).table()["prior"]
            [0.75, 0.25]
        """
        return Table(
            {
                "class": label,
                "prior": prior,
                "sequences": model.data_summary.sequences,
                "symbols": model.data_summary.symbols,
                "leaves": model.n_leaves,
                "depth": model.depth,
            }
            for (label, model), prior in zip(self.models.items(), self.priors.tolist(), strict=True)
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Classifier)
            and (self.classes, self.models, self.allowances)
            == (other.classes, other.models, other.allowances)
            and np.allclose(self.priors, other.priors, rtol=1e-12, atol=0)
        )

    def __repr__(self) -> str:
        return f"<Classifier: {self.classes.preview()} over {self.alphabet.preview()}>"

    def __str__(self) -> str:
        return fit_for_console(seam.views.describe_classifier(self))

    def _log_posteriors(self, log_likelihoods: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            logs = log_likelihoods + np.log(self.priors)
        logs -= logs.max(axis=1, keepdims=True)
        return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))

    def _answers(self, data: Sequences, log_likelihoods: np.ndarray, reject: bool) -> np.ndarray:
        best = self._log_posteriors(log_likelihoods).argmax(axis=1)
        labels = self.classes.array[best]
        if not reject:
            return labels
        is_none = novelty.is_unreadable(data)
        for code, allowed in enumerate(self.allowances):
            members = best == code
            is_none[members] |= novelty.is_foreign(data[members], log_likelihoods[members, code], allowed)
        if is_none.any():
            labels = labels.astype(object)
            labels[is_none] = None
        return labels


def classifier(
    data: Data | Mapping[Any, Data],
    labels: Iterable[Symbol] | None = None,
    *,
    method: Method | None = None,
    priors: Priors | None = None,
    period: int | None = None,
    both_strands: bool = False,
    reject: bool = True,
    max_depth: float | None = None,
    boundary: Boundary | None = None,
    alphabet: Iterable[Symbol] | None = None,
    executor: Executor | None = None,
) -> Classifier:
    """Train a classifier: fit a model to each class.

    Args:
        data: Many sequences, which may be strings; or a mapping from each class to its data.
        labels: The class of each sequence. By default those that the `Sequences` hold.
        method: By default `Predictive()` up to 10 symbols, and `CrossValidated()` above.
        priors: As in `Classifier`. By default each label's share of the sequences, or uniform for a mapping.
        period: As in `fit`: each training sequence starts at phase 0. New sequences may start at any. The default
            method is then `Predictive()` over any alphabet.
        both_strands: For DNA or RNA: also learn from the reverse complements.
        reject: Measure how well each class fits its own held-out data, so that `predict` can answer "none of
            these". That takes two more fits, each to half of a class.
        max_depth: The longest context allowed, as in `fit`.
        boundary: As in `fit`.
        alphabet: The symbols. By default those of all the classes together.
        executor: A `concurrent.futures.Executor` or a Dask client, to fit the classes.

    Returns:
        The classifier, which `save` can write.

    Raises:
        DataError: A sequence has no label, a class is empty, or the classes were not read alike.

    Examples:
        >>> trained = ct.classifier(["aaaabbbb" * 20, "ab" * 80], ["runs", "zigzag"])
        >>> trained.predict(["aaab", "baba"]).tolist()
        ['runs', 'zigzag']
    """
    alphabet = None if alphabet is None else Alphabet(alphabet)
    if period is not None:
        require_whole("period", period, 1, most=MAX_PERIOD)
        method = method or Predictive()
    if isinstance(data, Mapping):
        if labels is not None:
            raise OptionError("a mapping has its labels: give it alone")
        groups = {label: training_cases(sample, alphabet) for label, sample in data.items()}
        priors = "uniform" if priors is None else priors
    else:
        columns = {} if labels is None else {"labels": labels}
        groups = training_cases(data, alphabet, **columns).groups()
        priors = list(map(_headcount, groups.values())) if priors is None else priors
    priors = _checked_priors(priors, _checked_classes(groups))
    if any(group.responses is not None for group in groups.values()):
        raise ModelError("a classifier cannot take models of responses: compare their log_probabilities")
    common = common_alphabet(groups)
    training = _Training(
        common, method or predicting_method(len(common)), both_strands, reject, max_depth, boundary, period
    )
    size = max(len(group.codes) for group in groups.values())
    results = threads.map_jobs("training", training.train, list(groups.items()), executor, size)
    models, allowances = zip(*results, strict=True)
    return Classifier(dict(zip(groups, models, strict=True)), priors, allowances)


@dataclass(frozen=True)
class _Training:
    alphabet: Alphabet
    method: Method
    both_strands: bool
    reject: bool
    max_depth: float | None
    boundary: Boundary | None
    period: int | None

    def train(self, group: tuple[Symbol, Sequences]) -> tuple[Fitted, list[float]]:
        """The model of one class, and its allowances."""
        label, data = group
        data = data.over(self.alphabet)
        if is_mirrored(data):  # a sequence is held out with its reverse complement
            return replace(self, both_strands=True)._train(label, forward_strand(data))
        return self._train(label, data)

    def _train(self, label: Symbol, data: Sequences) -> tuple[Fitted, list[float]]:
        try:
            model = self._fit(data)
        except DataError as error:
            raise DataError(f"class {label!r}: {error}") from None
        if not self.reject:
            return model, []
        return model, novelty.allowances(data.over(model.alphabet), self._fit, self.period or 1)

    def _fit(self, data: Sequences) -> Fitted:
        if data.covariates:
            raise OptionError("a classifier takes no covariates: leave them out")
        if self.both_strands and self.period is not None:
            raise OptionError(
                "the two strands of a gene have different phases: make the other strand a class of its own"
            )
        data = with_both_strands(data) if self.both_strands else data
        return fit(data, self.method, max_depth=self.max_depth, boundary=self.boundary, period=self.period)


def _widened(model: Fitted, alphabet: Alphabet) -> Fitted:
    if isinstance(model, PeriodicModel):
        return PeriodicModel([cast(Model, widened(phase, alphabet)) for phase in model.phases])
    return cast(Model, widened(model, alphabet))


def _headcount(group: Sequences) -> float:
    amounts = group.frequencies if group.weights is None else group.weights
    return len(group) if amounts is None else float(amounts.sum())


def _checked_classes(labels: Iterable[Any]) -> Alphabet:
    try:
        classes = [as_symbol(label) for label in labels]
    except DataError:
        classes = [None]
    if None in classes or len(set(map(str, classes))) < len(classes):
        raise DataError("the classes must be strings or integers, and no two may be spelled alike")
    if not classes:
        raise DataError("the data is empty: it holds no class")
    return Alphabet(classes)


def _checked_priors(priors: Priors, classes: Alphabet) -> np.ndarray:
    if isinstance(priors, Mapping):
        by_code = {classes.code(label): prior for label, prior in priors.items()}
        if by_code.keys() != set(range(len(classes))):
            raise OptionError(f"priors must name each of the classes {classes.preview()}, and no other")
        priors = [by_code[code] for code in range(len(classes))]
    try:
        is_uniform = isinstance(priors, str) and priors == "uniform"
        amounts = np.ones(len(classes)) if is_uniform else np.array(priors, float)
    except TypeError, ValueError:
        amounts = np.empty(0)
    if (
        amounts.shape != (len(classes),)
        or not ((amounts >= 0) & (amounts < 1e300)).all()
        or not amounts.any()
    ):
        raise OptionError(
            f"priors must be 'uniform' or a number, 0 or more and not all 0, for each of {classes.preview()}"
        )
    return amounts / amounts.sum()
