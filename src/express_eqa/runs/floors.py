"""A top-down picture for each storey that an episode visits."""

import threading
from weakref import WeakKeyDictionary

from express_eqa.base.geometry import Vec3
from express_eqa.runs.packing import encode_jpeg, safe_name
from express_eqa.runs.records import FloorPlacement
from express_eqa.world.simulator import Simulator

_HEIGHT_STEP = 0.25
_FINEST_METRES_PER_PIXEL = 0.015
_MOST_PIXELS_ACROSS = 1400

_drawn: WeakKeyDictionary[Simulator, dict[str, dict[str, bytes]]] = WeakKeyDictionary()
_drawing = threading.Lock()


def floor_picture_at(simulator: Simulator, scene_id: str, position: Vec3) -> tuple[str, dict[str, bytes]]:
    """The name of the picture of the storey that `position` is on, and its files by name.

    It is drawn once for as long as the scene is loaded.
    """
    level = round(simulator.storeys[simulator.storey_of(position)] / _HEIGHT_STEP)
    name = f"{safe_name(scene_id)}_{level}"
    with _drawing:
        pictures = _drawn.setdefault(simulator, {})
        if name not in pictures:
            pictures[name] = _draw(simulator, scene_id, level * _HEIGHT_STEP, name)
        return name, pictures[name]


def _draw(simulator: Simulator, scene_id: str, height: float, name: str) -> dict[str, bytes]:
    low, high = simulator.navmesh.bounds
    extent = max(high[0] - low[0], high[2] - low[2])
    picture = simulator.top_down(height, max(_FINEST_METRES_PER_PIXEL, extent / _MOST_PIXELS_ACROSS))
    placement = FloorPlacement(
        scene_id=scene_id,
        floor_height=height,
        origin=picture.origin,
        metres_per_pixel=picture.metres_per_pixel,
    )
    return {f"{name}.jpg": encode_jpeg(picture.rgb, 85), f"{name}.json": placement.model_dump_json().encode()}
