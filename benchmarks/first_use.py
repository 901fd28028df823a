"""How long a new user waits for compilation, over ten first commands that follow each other without a pause.

python -m benchmarks.first_use
"""

import os
import subprocess
import time
from tempfile import TemporaryDirectory

from benchmarks.harness import COMMAND, header, row

COMMANDS = [
    "fit --example -o lambda.json",
    "show lambda.json",
    "sample lambda.json 2000 --seed 0 -o new.fa",
    "score lambda.json new.fa",
    "explain lambda.json AT",
    "path --example",
    "posterior --example",
    "fit /usr/share/common-licenses/GPL-3 --join",
    "compare --example",
    "compress new.fa -o new.ctz",
]


def run_all(cache, **environment):
    """The seconds, and how many of the commands said that they were compiling."""
    environment = os.environ | environment | {"NUMBA_CACHE_DIR": cache}
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        results = [
            subprocess.run(
                [COMMAND, *line.split()], cwd=folder, env=environment, capture_output=True, check=True
            )
            for line in COMMANDS
        ]
        return time.perf_counter() - start, sum(b"Compiling" in result.stderr for result in results)


if __name__ == "__main__":
    header()
    for name, environment in {"": {}, ", on one core": {"CONTEXTTREE_THREADS": "1"}}.items():
        with TemporaryDirectory() as cache:
            cold, notices = run_all(cache, **environment)
            time.sleep(5)  # for what may still be compiling in the background
            warm = min(run_all(cache, **environment)[0] for _ in range(2))
        row(f"The wait in ten first commands{name}, with {notices} notices", cold - warm)
