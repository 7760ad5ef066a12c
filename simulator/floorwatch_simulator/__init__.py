"""A small rendered site with exact truth."""

from floorwatch_simulator.camera import Camera
from floorwatch_simulator.furniture import Furniture
from floorwatch_simulator.observations import Observer
from floorwatch_simulator.person import Event, Person
from floorwatch_simulator.ready_made import demo_scene, random_scene
from floorwatch_simulator.scene import Scene
from floorwatch_simulator.sites import plan_of, site_of
from floorwatch_simulator.view import Truth

__all__ = [
    "Camera",
    "Event",
    "Furniture",
    "Observer",
    "Person",
    "Scene",
    "Truth",
    "demo_scene",
    "plan_of",
    "random_scene",
    "site_of",
]
