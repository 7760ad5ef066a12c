"""Every check, in the order in which an installer would mend things."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from floorwatch.doctor import Finding, graded, machine
from floorwatch.doctor.camera import examine
from floorwatch.doctor.sample import finds_a_figure
from floorwatch.folders import data_dir
from floorwatch.probe import probe
from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera, Site
from floorwatch_detector import inference
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models

TRIALS_AT_ONCE = 16


def findings(site: Site, camera: Camera | None, for_s: float) -> Iterator[Finding]:
    """With no `camera` to examine, each of the site's is only tried."""
    yield from machine.disks(data_dir(), site)
    yield machine.clock()
    yield from machine.back_ends()
    try:
        folder = fetch()
        models = Models(folder, site.detector)
    except UserError as error:
        yield Finding("models", "fail", str(error))
    else:
        advice = "but they did not find a simulated figure"
        yield graded("models", f"in {folder}", advice, warn=not finds_a_figure(site, models))
        trouble = inference.trouble()
        yield Finding("inference", "fail" if trouble else "ok", trouble or "it runs")
        if camera:
            yield from examine(camera, site, models, for_s)
    if not camera:
        with ThreadPoolExecutor(TRIALS_AT_ONCE) as threads:
            yield from threads.map(_tried, [each for each in site.cameras if each.enabled])


def _tried(camera: Camera) -> Finding:
    trial, check = probe(camera), f"camera {camera.id}"
    if not trial["ok"]:
        return Finding(check, "fail", trial["cause"])
    return Finding(check, "ok", "{codec}, {width}x{height}".format_map(trial))
