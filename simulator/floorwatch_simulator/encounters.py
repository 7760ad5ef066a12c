"""Stories of fights, phones, masks and loads, each beside its innocent look-alikes."""

from floorwatch_simulator import acts
from floorwatch_simulator.acts import Act
from floorwatch_simulator.scene import Scene


def _meet(scene: Scene, act: Act, apart_m: float) -> None:
    for side in (-1, 1):
        person = scene.person(at=(side * (apart_m / 2 + 0.6), 0), facing_deg=90 + 90 * side)
        person.walks(0.6).waits_until(1).performs(act, 6)


def fight(scene: Scene) -> None:
    _meet(scene, acts.FIGHTING, apart_m=0.85)


def dance(scene: Scene) -> None:
    _meet(scene, acts.DANCING, apart_m=0.6)


def hug(scene: Scene) -> None:
    _meet(scene, acts.HUGGING, apart_m=0.38)


def shadow_boxes(scene: Scene) -> None:
    scene.person().walks(0.6).performs(acts.SHADOW_BOXING, 5)


def run_together(scene: Scene) -> None:
    for y in (0, 0.6):
        person = scene.person(at=(y / 2, y)).waits(0.5)
        person.walks(4, speed_mps=3.5).turns(180).walks(4, speed_mps=3.5)


def _strolls(scene: Scene, *has: str) -> None:
    scene.person(has=has).walks(1.6).turns(150).walks(1.2).turns(100).walks(0.8).waits(1)


def phones_at_the_ear(scene: Scene) -> None:
    _strolls(scene, "phone_at_ear")


def reads_a_phone(scene: Scene) -> None:
    _strolls(scene, "phone_before_face")


def scratches_and_folds_arms(scene: Scene) -> None:
    scene.person().walks(1).performs(acts.SCRATCHING, 2).turns(120).folds_arms(4).waves(2)


def carries_a_box(scene: Scene) -> None:
    _strolls(scene, "box")


def carries_a_pole(scene: Scene) -> None:
    _strolls(scene, "pole")


def carries_a_parcel(scene: Scene) -> None:
    _strolls(scene, "parcel")


def carries_bags(scene: Scene) -> None:
    _strolls(scene, "backpack", "bag")


def _boards(scene: Scene, *has: str) -> None:
    scene.person(at=(-1.2, 0), has=has).walks(2.2, speed_mps=0.9).waits(0.5)


def boards_masked(scene: Scene) -> None:
    _boards(scene, "mask")


def boards_bare(scene: Scene) -> None:
    _boards(scene)


def _sits(scene: Scene, *has: str) -> None:
    scene.person(on=scene.furniture("chair", (0, 0)), has=has).waits(8)


def sits_masked(scene: Scene) -> None:
    _sits(scene, "mask")


def sits_bare(scene: Scene) -> None:
    _sits(scene)
