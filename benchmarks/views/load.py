"""Fusion's CPU time for a simulated hall: ten people to each camera, in one area."""

import time

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_common.v1.track_pb2 import SIGHT_UPRIGHT, Tracks
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Camera, Scene, site_of

BAY_M, ROWS, PEOPLE_A_CAMERA, RATE_HZ = 7.0, 5, 10, 8
WARM_UP_S, TIMED_S = 2, 2
HALF_WIDTH_M = 0.28


def cores(cameras: int) -> tuple[float, float]:
    """CPU seconds for each second of the hall, and how many cameras see a person on average."""
    scene, random = Scene(), np.random.default_rng(0)
    for bay in range(cameras):
        x, y = (np.array(divmod(bay, ROWS)) + 0.5) * BAY_M
        scene.camera(
            f"{bay}", at=(x, y - 6, 5), looks_at=(x, y - 1, 0), fov_deg=70, size_wh=(1280, 800)
        )
    fusion, count = Fusion(site_of(scene)), cameras * PEOPLE_A_CAMERA
    places_m = random.uniform(0, BAY_M * np.array([cameras // ROWS, ROWS]), (count, 2))
    speeds_mps = random.normal(0, 0.7, (count, 2))
    outfits = random.random((count, 280)) ** 6
    outfits = (255 * outfits / np.linalg.norm(outfits, axis=1, keepdims=True)).astype(np.uint8)
    cpu_s, views = 0.0, 0
    for step in range((WARM_UP_S + TIMED_S) * RATE_HZ):
        now_m = places_m + speeds_mps * step / RATE_HZ
        messages = [_tracks(each, step / RATE_HZ, now_m, outfits, random) for each in scene.cameras]
        started_s = time.process_time()
        for message in messages:
            fusion.handle(message)
        if step >= WARM_UP_S * RATE_HZ:
            cpu_s += time.process_time() - started_s
            views += sum(len(message.ids) for message in messages)
    return cpu_s / TIMED_S, views / (TIMED_S * RATE_HZ * count)


def _tracks(
    camera: Camera, time_s: float, places_m: Floats, outfits: Floats, random: np.random.Generator
) -> Tracks:
    near = np.flatnonzero(np.abs(places_m - camera.looks_at[:2]).max(axis=1) < 12)
    feet, heads = (camera.project(np.insert(places_m[near], 2, z, axis=1)) for z in (0, 1.72))
    side = camera.project(np.insert(places_m[near] + (HALF_WIDTH_M, 0), 2, 1, axis=1))
    half = np.outer(np.abs(side[:, 0] - (feet[:, 0] + heads[:, 0]) / 2), (1, 0))
    xyxy = np.hstack([np.minimum(feet, heads) - half, np.maximum(feet, heads) + half])
    xyxy += random.normal(0, 0.002, xyxy.shape)
    seen = (np.abs(feet - 0.5) < 0.5).all(axis=1)
    ids, count = near[seen], int(seen.sum())
    return Tracks(
        camera_id=camera.name,
        time_s=time_s,
        ids=ids,
        born_s=[0] * count,
        scores=[1] * count,
        xyxy=xyxy[seen].clip(0, 1).ravel(),
        sights=[SIGHT_UPRIGHT] * count,
        outfits=outfits[ids].tobytes() if round(time_s * RATE_HZ) % 2 else b"",  # As in company.
    )
