"""Reads seeded, damaged video files, each in a process with a cap on memory and CPU time."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

from floorwatch.cores import keep_libraries_to_one_thread

MAX_MEMORY_BYTES, MAX_CPU_S, MAX_WAIT_S = 2 * 2**30, 10, 120
REFUSED = 3
OUTCOMES = {0: "read", REFUSED: "refused in one line", 1: "traceback", None: "hung"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    keep_libraries_to_one_thread()
    from tests.health.exports import EXPORTS, export
    from tests.health.mutation import mutated
    from tests.ingest.clips import clip

    outcomes = Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        clean = clip(Path(name, "clean.mp4"), numbers=range(15))
        sources = [export(clean, Path(name, each)) for each in EXPORTS]
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.files):
            source, path = sources[seed % len(sources)], Path(name, "damaged")
            path.write_bytes(mutated(source.read_bytes(), seed))
            status = _status_of_reading(path)
            outcomes[OUTCOMES.get(status, "killed")] += 1
            if status not in (0, REFUSED):
                print(f"seed {seed}, {source.name}: status {status}")
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(*(f"{count} {outcome}" for outcome, count in outcomes.items()), sep=", ")
    print(f"at most {peak_mb:.0f} MB resident")
    sys.exit(not outcomes.keys() <= {OUTCOMES[0], OUTCOMES[REFUSED]})


def _status_of_reading(path: Path) -> int | None:
    process = multiprocessing.get_context("fork").Process(target=_read, args=(path,))
    process.start()
    process.join(MAX_WAIT_S)
    status = process.exitcode
    process.kill()
    process.join()
    return status


def _read(path: Path) -> None:
    from tests.health.mutation import read

    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_S, MAX_CPU_S))
    sys.exit(REFUSED if read(path) == "refused" else 0)


if __name__ == "__main__":
    main()
