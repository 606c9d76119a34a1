"""Maps from depth images: arrays in, arrays out. The names exported here are public."""

from typing import TYPE_CHECKING

from express_eqa.base.exports import lazy_getattr

if TYPE_CHECKING:
    from express_eqa.mapping.floor_plan import FloorPlan
    from express_eqa.mapping.frontier_map import Frontier, FrontierMap
    from express_eqa.mapping.grid import Grid
    from express_eqa.mapping.region_map import RegionMap
    from express_eqa.mapping.settings import FrontierSettings, RegionMapSettings, ValueSettings, VoxelSettings
    from express_eqa.mapping.value_map import ValueMap
    from express_eqa.mapping.voxels import VoxelMap

__all__ = [
    "FloorPlan", "Frontier", "FrontierMap", "FrontierSettings", "Grid", "RegionMap", "RegionMapSettings",
    "ValueMap", "ValueSettings", "VoxelMap", "VoxelSettings",
]  # fmt: skip

__getattr__ = lazy_getattr(
    __name__,
    {
        "floor_plan": ("FloorPlan",),
        "frontier_map": ("Frontier", "FrontierMap"),
        "grid": ("Grid",),
        "region_map": ("RegionMap",),
        "settings": ("FrontierSettings", "RegionMapSettings", "ValueSettings", "VoxelSettings"),
        "value_map": ("ValueMap",),
        "voxels": ("VoxelMap",),
    },
)
