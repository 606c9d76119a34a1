"""Where a question file's scenes and recordings are, for commands that are not told."""

from pathlib import Path
from typing import Literal

from express_eqa.authoring.build_folder import BuildFolder
from express_eqa.base.schema import Record
from express_eqa.runs.folder import read_record
from express_eqa.world.settings import SceneSettings


class Origin(Record):
    """`NAME.origin.json`, beside a review's export."""

    format_version: Literal[1] = 1
    scenes: Path
    scene_settings: SceneSettings = SceneSettings()
    episodes: Path

    def scene_settings_with(self, given: SceneSettings | None) -> SceneSettings:
        """The set's own, except for those that were given."""
        return self.scene_settings.model_copy(update=given.model_dump(exclude_unset=True) if given else {})


def origin_path(dataset: Path) -> Path:
    return dataset.with_suffix(".origin.json")


def origin_of(dataset: Path) -> Origin:
    """What its build or its export noted, or else the file's own folder, as `eqa houses` has it."""
    folder = BuildFolder(dataset)
    if recipe := folder.recipe():
        settings = SceneSettings.model_validate(recipe.settings.get("scene", {}))
        noted = Origin(scenes=recipe.scenes_root, scene_settings=settings, episodes=folder.episodes)
    elif origin_path(dataset).exists():
        noted = read_record(origin_path(dataset), Origin)
    else:
        return Origin(scenes=dataset.parent, episodes=folder.episodes)
    # A folder of houses may have been moved whole, with its questions.
    return noted if noted.scenes.is_dir() else noted.model_copy(update={"scenes": dataset.parent})
