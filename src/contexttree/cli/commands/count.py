import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import contexttree as ct
from contexttree.cli.common import Counting, Json, Output, Reading, as_json, emit, is_among, require_file
from contexttree.cli.inputs import open_data, refuse_label
from contexttree.cli.outputs import STANDARD_OUTPUT
from contexttree.cli.scheduler import Scheduler, connect
from contexttree.cli.tables import facts_about
from contexttree.errors import OptionError
from contexttree.runtime.writing import updating


def count(
    *files: str,
    output: Output = None,
    json: Json = False,
    scheduler: Scheduler = None,
    counting: Counting = None,
    reading: Reading = None,
) -> None:
    """Count data of any size to a depth limit, to add to later or to fit many times.

    Args:
        files: Data, or counts to add up, or both. By default, standard input.
        output: Save the counts here. It may be one of the files of counts.
    """
    from contexttree.counting.counts import is_limit
    from contexttree.storage.validation import plain_summary
    from contexttree.views.facts import list_facts

    require_file(output, "counts")
    if output == STANDARD_OUTPUT and sys.stdout.isatty():
        raise OptionError("counts would garble the terminal: give -o a name")
    refuse_label(reading)
    with connect(scheduler) as executor, _saving(output, files) as save:
        data, options = open_data(files, output, counting, reading, executor, is_adding=True)
        if not isinstance(data, ct.Counts):
            if not is_limit(options.get("max_depth")):
                raise OptionError(
                    "count needs --max-depth: without a limit, counts are as large as their data"
                )
            data = ct.count(data, **options, executor=executor)
        for name in options:
            if options[name] != getattr(data, name):
                raise OptionError(f"the saved counts have {name} {getattr(data, name)}, not {options[name]}")
        save(data)
    if json:
        facts = {"alphabet": data.alphabet, "max_depth": data.max_depth, "boundary": data.boundary}
        emit(
            as_json(
                {"data": plain_summary(data.summary), **facts, "n": round(data.n), "dropped": data.dropped}
            )
        )
        return
    counted = f"{data.n:,.0f} positions, depth limit {data.max_depth}, boundary {data.boundary}"
    if output is None:
        counted += "; not saved, for want of -o"
    emit("\n".join(list_facts(facts_about(data) | {"Counted": counted})))


@contextmanager
def _saving(output: Path | None, files: Sequence[str]) -> Iterator[Callable[[ct.Counts], None]]:
    """Runs that add to one file take turns. Where files cannot be locked, the later run fails instead."""
    if output is None:
        yield lambda counts: None
        return
    if not is_among(output, [name for name in files if name != "-"]):
        yield lambda counts: ct.save(counts, output)
        return

    def save(counts: ct.Counts) -> None:
        if output.stat().st_mtime_ns != modified:
            raise OptionError(f"{output} changed while this ran, so nothing was added to it: run this again")
        ct.save(counts, output)

    with updating(output, lambda: print(f"Waiting for another run that adds to {output}.", file=sys.stderr)):
        modified = output.stat().st_mtime_ns
        yield save
