"""The spiking student's accuracy and spikes, for each number of time steps."""

from collections.abc import Iterator

from floorwatch_detector.planes import planes_of
from floorwatch_detector.student import people_in
from floorwatch_training.lesson import Lesson
from floorwatch_training.marking import mark
from floorwatch_training.network import Network
from floorwatch_training.own_classes import in_torch
from floorwatch_training.papers.spiking import counting_spikes

TIME_STEPS = (1, 2, 3, 4, 8, 16)


def by_time_steps(network: Network, lesson: Lesson) -> Iterator[list[str]]:
    """On the lesson's held-out pictures, against the teacher's labels."""
    pictures = [planes_of(each.picture, each.background) for each in lesson.held_out]
    for time_steps in TIME_STEPS:
        with counting_spikes(network, time_steps) as spikes:
            found = [people_in(planes, in_torch(network)) for planes in pictures]
        map50, each = 100 * mark(found, lesson.held_out).map50, spikes.fired / len(pictures)
        rate = spikes.fired / spikes.chances
        yield [str(time_steps), f"{map50:.1f}", f"{each / 1e6:.2f}", f"{rate:.1%}"]
