"""Many cameras, one person. `benchmarks/run multiview [PART...]` runs all parts, or those named."""

import sys
from collections.abc import Callable, Iterator, Mapping

from floorwatch.cores import keep_libraries_to_one_thread


def _listed(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {round(float(value), 1):g}" for name, value in figures.items())


def terrace() -> Iterator[str]:
    from benchmarks.views import terrace

    yield f"terrace, from pixels: {_listed(terrace.measure())}"


def wildtrack() -> Iterator[str]:
    from benchmarks.views import wildtrack

    for seed in range(3):
        yield f"wildtrack, spoilt boxes, seed {seed}: {_listed(wildtrack.measure(seed))}"


def falls() -> Iterator[str]:
    from benchmarks.views.simulated import hidden_falls

    for cameras, counts in hidden_falls(200).items():
        yield f"simulated, 200 falls hidden from a (100 from b too), {cameras}: {_listed(counts)}"


def company() -> Iterator[str]:
    from benchmarks.views.simulated import alarm_counts, helped, side_by_side

    for name, script in {"one fall with helpers": helped, "two falls": side_by_side}.items():
        counts = sorted(alarm_counts(script).items())
        yield f"simulated, {name}: " + ", ".join(f"{n} alarms in {k} scenes" for n, k in counts)


def clocks() -> Iterator[str]:
    from benchmarks.views.simulated import offset_error_s

    errors_ms = sorted(round(1000 * offset_error_s(seed)) for seed in range(10))
    yield f"simulated, clocks 500 ms apart, error after 25 s in each scene, in ms: {errors_ms}"


def load() -> Iterator[str]:
    from benchmarks.views.load import PEOPLE_A_CAMERA, cores

    for cameras in (50, 500):
        used, views = cores(cameras)
        crowd = f"{cameras * PEOPLE_A_CAMERA} people in {views:.1f} views each, {cameras} cameras"
        yield f"simulated, {crowd}: {used:.2f} cores"


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    part.__name__: part for part in (terrace, wildtrack, falls, company, clocks, load)
}


def main() -> None:
    keep_libraries_to_one_thread()
    if unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"no part {', '.join(unknown)}: choose from {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        for line in PARTS[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
