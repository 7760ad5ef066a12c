"""What the detector makes of pictures that have gone wrong, and of those that only look so."""

from functools import cache

import pytest

from floorwatch_detector.checkup import Checkup
from floorwatch_simulator import Scene, view
from tests.ingest.clips import decoded, ffmpeg, frames_of

FROM_4_S = "enable='gt(t,4)'"
X264 = "-c:v libx264 -preset veryfast -g 16"


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """Somebody walks out of the picture, and the room stays empty. The sensor adds `noise`."""

    @cache
    def filmed(noise=view.NOISE_LEVELS):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(view, "NOISE_LEVELS", noise)
            scene = Scene(seed=3)
            scene.person(at=(2.5, 0)).walks(3).waits_until(20)
            path = tmp_path_factory.mktemp("room") / "room.mp4"
            return scene.write_video(scene.camera(size_wh=(320, 240)), path, fps=8)

    return filmed


def vitals_of(path):
    checkup, found = Checkup(), []
    for each in decoded(frames_of(path)):
        checkup.see(each)
        found += filter(None, [checkup.vitals(each)])
    return found


def faults_in(vitals):
    names = [name for name in ("damaged", "covered", "frozen", "blurred") if getattr(vitals, name)]
    return names + ["moved"] * (vitals.moved_s > vitals.returned_s)


SPOILT = {
    "frozen": "trim=0:10,tpad=stop_mode=clone:stop_duration=14",
    "covered, by tape": f"drawbox=c=black:t=fill:{FROM_4_S}",
    "covered, mostly": f"drawbox=w=iw*0.8:c=gray:t=fill:{FROM_4_S}",
    "covered, from the start": "drawbox=c=gray:t=fill,noise=alls=8:allf=t",
    "covered, by darkness": f"lutyuv=y=16+(val-16)*0.03:u=128:v=128:{FROM_4_S}",
    "covered, by a torch": f"eq=brightness=1:{FROM_4_S}",
    "blurred": f"boxblur=4:{FROM_4_S}",
    "blurred, from the start": "boxblur=4",
    "moved, a little": "crop=280:210:'if(gt(t,4),16,0)':0",
    "moved, far": "crop=240:180:'if(gt(t,4),70,0)':'if(gt(t,4),50,0)'",
    "moved, to face elsewhere": f"vflip={FROM_4_S}",
}


@pytest.mark.parametrize("kind", SPOILT)
def test_a_spoilt_picture_is_named(filmed, tmp_path, kind):
    path = ffmpeg(f"-i {filmed()} -vf {SPOILT[kind]} {X264}", tmp_path / "spoilt.mp4")
    assert faults_in(vitals_of(path)[-1])[:1] == [kind.partition(",")[0]]


def test_pictures_that_keep_arriving_broken_are_named(filmed, tmp_path):
    path = ffmpeg(f"-i {filmed()} {X264} -bsf:v noise=amount=2000", tmp_path / "smeared.ts")
    assert any(each.damaged for each in vitals_of(path))


HARMLESS = {
    "an empty room": X264,
    "a bit rate too low for its noise": f"{X264} -crf 36",
    "key frames minutes apart": f"{X264} -crf 36 -g 3000",
    "MJPEG": "-c:v mjpeg",
    "infrared": f"-vf hue=s=0:{FROM_4_S},eq=brightness=-0.3:{FROM_4_S} {X264}",
    "lights on": f"-vf eq=brightness=0.25:{FROM_4_S} {X264}",
    "dusk": f"-vf lutyuv=y=16+(val-16)*0.15:{FROM_4_S},noise=alls=10:allf=t {X264}",
    "wind": f"-vf crop=300:220:10+4*sin(3*t):10 {X264}",
    "a van parks": f"-vf drawbox=w=iw/2:y=ih/4:c=white:t=fill:{FROM_4_S} {X264}",
    "a held ending": f"-vf tpad=stop_mode=clone:stop_duration=4 {X264}",
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_ordinary_changes_are_no_fault(filmed, tmp_path, kind):
    path = ffmpeg(f"-i {filmed()} {HARMLESS[kind]}", tmp_path / "ordinary.mkv")
    assert [name for each in vitals_of(path) for name in faults_in(each)] == []


@pytest.mark.parametrize(
    "codec", [X264, f"{X264} -preset ultrafast", f"{X264} -b:v 200k", "-c:v mjpeg"]
)
def test_a_camera_with_no_noise_is_still_but_not_frozen(filmed, tmp_path, codec):
    held = "-vf tpad=stop_mode=clone:stop_duration=15"
    found = vitals_of(ffmpeg(f"-i {filmed(noise=0)} {held} {codec}", tmp_path / "clean.mkv"))
    assert any(each.still for each in found)
    assert [name for each in found for name in faults_in(each)] == []


def test_a_camera_that_is_put_back_is_no_longer_moved(filmed, tmp_path):
    knock = "crop=280:210:'if(between(t,1,10),30,0)':0"
    found = vitals_of(ffmpeg(f"-i {filmed()} -vf {knock} {X264}", tmp_path / "knocked.mp4"))
    assert (faults_in(found[5]), faults_in(found[-1])) == (["moved"], [])
