"""What people do that comparable systems get wrong. Each story gives the alarms that it is owed."""

from functools import partial


def falls_towards(deg, scene):
    """At 270 degrees, towards the lens."""
    scene.person(at=(1.5, 0), facing_deg=deg).waits(1.5).falls().stirs(4)
    return ["fall"]


def falls_behind_a_counter(scene):
    scene.furniture("counter", at=(1.8, -0.8), facing_deg=90)
    scene.person(at=(-0.4, 0)).walks(1.4).falls().lies_still(4)
    return ["fall"]


def falls_among_helpers(scene):
    x, y = scene.person().walks(1).falls().lies_still(9).position
    for right, away in [(-1, -0.5), (1, -0.5), (0, 0.7)]:
        helper = scene.person(at=(x + 3 * right, y + 2 * away), enters_s=3)
        helper.walks(to=(x + 0.5 * right, y + away)).kneels(3)
    return ["fall"]


def is_already_down(scene):
    scene.person(at=(1.5, 0), posture="lying").lies_still(13)
    return ["person_down"]


def ties_a_shoe(scene):
    scene.person().walks(1).ties_shoe(5).walks(1)
    return []


def sits_down_hard(scene):
    chair = scene.furniture("chair", at=(1.8, 0.4), facing_deg=-90)
    scene.person().sits(chair, hard=True).waits(4)
    return []


def lies_on_a_bench(scene):
    bench = scene.furniture("bench", at=(1.5, 0.5), facing_deg=-90)
    scene.person(at=(0, -0.7)).lies_down(on=bench).lies_still(13)
    return []


def crosses_somebody_seated(scene):
    chair = scene.furniture("chair", at=(1.5, 0.4), facing_deg=-90)
    scene.person(on=chair).waits(5)
    scene.person(at=(0, -0.4)).waits(1).walks(3).waits(1)
    return []


STORIES = {f"falls_towards_{deg}": partial(falls_towards, deg) for deg in range(0, 360, 45)} | {
    story.__name__: story
    for story in (
        falls_behind_a_counter,
        falls_among_helpers,
        is_already_down,
        ties_a_shoe,
        sits_down_hard,
        lies_on_a_bench,
        crosses_somebody_seated,
    )
}
