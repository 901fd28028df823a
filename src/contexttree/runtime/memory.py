"""How much memory is left, so that a job that cannot fit is refused before it starts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from contexttree.errors import DataError, OptionError

IN_PIECES = (
    "with max_depth (such as --max-depth 12 for DNA), fit and count read FASTA, FASTQ and characters in pieces "
    "(ct.Files in Python); count other data in parts, and add the counts"
)
"""What to do with data that cannot be held."""

_NEGLIGIBLE = 32 << 20  # bytes that are not worth asking the system about
_CGROUP = Path("/sys/fs/cgroup")


def fits(needed: float) -> bool:
    return needed <= _NEGLIGIBLE or needed <= available()


def require(needed: float, job: str, advice: str) -> None:
    """Refuse a job that needs this many more bytes than are in use."""
    if not fits(needed):
        raise DataError(
            f"{job} needs about {_spell(needed)} of memory, and {_spell(available())} is free: {advice}"
        )


def available() -> float:
    """The bytes that this process can still take: the least that the machine and each limit allow."""
    import psutil

    process = psutil.Process()
    rooms = [psutil.virtual_memory().available, *_container_rooms()]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        rooms.append(limit - process.memory_info().vms)
    if wanted := os.environ.get("CONTEXTTREE_MEMORY"):
        rooms.append(_parse(wanted) - process.memory_info().rss)
    return max(min(rooms), 0)


def _container_rooms() -> Iterator[int]:
    """What is left under each control group around this process, as in a container or a batch job."""
    groups = [_CGROUP]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            group = _CGROUP / controller / path.lstrip("/")
            groups += [group, *group.parents] * (controller in ("", "memory"))
    for group in groups:
        for limit, used in (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")):
            with suppress(OSError, ValueError, KeyError):  # there is no such limit
                room = int((group / limit).read_text())
                yield room - int(dict(map(str.split, (group / "memory.stat").read_text().splitlines()))[used])


def _parse(text: str) -> float:
    if not (match := re.fullmatch(r"(\d+\.?\d*) ?([KMGT]?)B?", text.upper())):
        raise OptionError(f"CONTEXTTREE_MEMORY must be a size such as 500M or 16G, not {text!r}")
    return float(match[1]) * 1000 ** " KMGT".index(match[2] or " ")


def _spell(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
