"""Faults from the field, each made with ffmpeg from one clip of somebody who walks and falls."""

from floorwatch_alerts.json import as_json
from floorwatch_simulator import Scene
from tests.ingest.clips import ffmpeg

FPS = 15
X264 = "-c:v libx264 -preset veryfast -g 30 -threads 1"
MIDWAY = "enable='gt(t,1.8)'"  # They are walking.
LATER = "enable='gt(t,5)'"  # They are down.


def a_fall(path):
    scene = Scene(seed=1)
    scene.person().waits(1).walks(2).falls(lands="side").lies_still(4)
    return scene.write_video(scene.camera(), path, FPS)


def a_walk(path):
    scene = Scene(seed=2)
    scene.person().walks(3).turns(180).walks(3)
    return scene.write_video(scene.camera(), path, FPS)


# None of these may change the incidents. Those with two parts are joined end to end.
HARMLESS = {
    "h265.mp4": ["-c:v libx265 -preset ultrafast -bf 3 -x265-params log-level=none:pools=none"],
    "b-frames.mp4": [f"{X264} -bf 3"],
    "distant-key-frames.ts": [f"{X264} -g 3000 -sc_threshold 0"],
    "timestamps-wrap.ts": [f"{X264} -output_ts_offset 95440"],
    "timestamps-jump.ts": [f"{X264} -bf 0 -bsf:v setts=ts=TS+gte(N\\,30)*3600*90000"],
    "timestamps-reset.ts": [f"-t 2 {X264}", f"-ss 2 {X264}"],
    "varying-rate.mp4": [f"-vf select='lt(t,2)+not(mod(n,2))' -fps_mode vfr {X264}"],
    "false-rate.mkv": [f"-fps_mode passthrough {X264} -bsf:v h264_metadata=tick_rate=120"],
    "two-sizes.ts": [f"-t 2 {X264}", f"-ss 2 -vf scale=768:576 {X264}"],
    "infrared.mp4": [f"-vf hue=s=0:{MIDWAY},eq=brightness=-0.2:{MIDWAY} {X264}"],
    "lights-on.mp4": [f"-vf eq=brightness=-0.3:enable='lt(t,1.8)' {X264}"],
}

SMEARED = f"-vf loop=1:1000,setpts=N/{FPS}/TB {X264} -bsf:v noise=amount=2000"
_LONGER = "tpad=stop_mode=clone:stop_duration=12"
_LIVELY = f"{_LONGER},noise=alls=6:allf=t"
FAULTS = {
    "frozen": f"-vf {_LONGER} {X264}",
    "covered": f"-vf {_LIVELY},drawbox=c=black:t=fill:{LATER} {X264}",
    "blurred": f"-vf {_LIVELY},boxblur=8:{LATER} {X264}",
    "moved": f"-vf {_LIVELY},crop=420:320:'if(gt(t,5),60,0)':20 {X264}",
}


def spoilt(clean, path, *parts):
    contents = [ffmpeg(f"-i {clean} {options}", path).read_bytes() for options in parts]
    path.write_bytes(b"".join(contents))
    return path


def told(incidents):
    """Each incident's kind, whether it is an alarm, and whether it is open."""
    forms = map(as_json, incidents)
    return [(e.get("fault", e["type"]), e["severity"] != "notice", e["open"]) for e in forms]
