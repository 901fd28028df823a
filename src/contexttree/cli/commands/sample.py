from typing import Annotated, Literal

from cyclopts import Parameter

import contexttree as ct
from contexttree.cli.common import Json, Output, Past, as_json, begin, emit
from contexttree.cli.inputs import load_model
from contexttree.cli.outputs import suffix_of
from contexttree.errors import OptionError


def sample(
    model: str,
    /,
    n: Annotated[int | None, Parameter(alias="-n")] = None,
    *,
    count: int | None = None,
    past: Past = None,
    given: str | None = None,
    unknown: Literal["error", "gap"] = "error",
    rng: Annotated[int | None, Parameter(alias="--seed")] = None,
    output: Output = None,
    json: Json = False,
) -> None:
    """Draw new sequences, or whole cases, from a saved model.

    With --count or --given, or from a model with ends, they are written in the form of the model's own data, so that
    the same options read them back.

    Args:
        model: A file from fit -o, or - for standard input.
        n: How many symbols. By default 1000 or, with ends, as many as come before the end.
        count: How many sequences. By default one.
        past: The history to continue: characters, or symbols separated by spaces or commas.
        given: For a model of responses, a file of stimuli, laid out as the training data was. Each gets a response.
            For a model with covariates, a table of those: each of its sequences is drawn anew.
        unknown: What a covariate's level is if training never saw it. By default an error; a gap gets the mean.
        rng: A seed, to get the same sequence again.
        output: Write here instead of to standard output, in the form of the model's data: a table as .csv or .tsv,
            an XES log as .xes or .csv, records as .fa, text as .txt, and a melody as MIDI, unless to a .txt file.
    """
    from contexttree.storage.sequence_file import write_sequence, write_sequences

    begin([model, *filter(None, [given])], output)
    source = load_model(model)
    is_many = count is not None or source.alphabet.has_end
    if isinstance(source, ct.CovariateModel):
        covariates = None if given is None else source._read_given(given)
        cases = source.sample_many(
            1 if count is None else count, n, past=past, rng=rng, given=covariates, unknown=unknown
        )
    elif given is None and is_many:
        length = 1000 if n is None and not source.alphabet.has_end else n
        cases = source.sample_many(1 if count is None else count, length, past=past, rng=rng)
    elif given is not None and count is None and source.origin.options.response:
        cases = _with_responses(source, ct.read(given, like=source, response=""), n, past, rng)
    else:
        if count is not None:
            raise OptionError("--given draws one response to each stimulus: give it without --count")
        if given is None:
            symbols = source.sample(1000 if n is None else n, past=past, rng=rng)
        else:
            symbols = source.sample(n, past=past, rng=rng, given=ct.read(given, like=source, response=""))
        suffix = ".txt" if output is None else suffix_of(output)
        emit(as_json(symbols.tolist()) if json else write_sequence(symbols, source, suffix), output)
        return
    if json:
        lists = [case.tolist() for case in cases.outcomes]
        emit(as_json(lists[0] if count is None and len(lists) == 1 else lists), output)
    else:
        emit(write_sequences(cases, suffix_of(output)), output)


def _with_responses(
    source: ct.Model, stimuli: ct.Sequences, n: int | None, past: str | None, rng: int | None
) -> ct.Sequences:
    """The stimuli, each with a drawn response, as a table like the training data."""
    import numpy as np

    drawn = np.split(source.sample(n, past=past, rng=rng, given=stimuli), stimuli.lengths.cumsum()[:-1])
    trials = stimuli.with_responses(ct.Sequences(drawn, source.alphabet))
    trials.origin = source.origin
    return trials
