import numpy as np
import pytest

from express_eqa.authoring.checking import check_question
from express_eqa.authoring.trajectories import walk
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.question import Question
from express_eqa.runs.preflight import open_scene
from express_eqa.world.locate import scene_files
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from tests.support.homes import box, leaf, moved, partition, room, save_glb


def question(start, **fields):
    return Question(
        id="0", scene_id="a.glb", trajectory_id="0", type="t", question="?", answer="", start=start, **fields
    )


@pytest.fixture(scope="module", params=[0, 4], ids=["level", "tilted"])
def files(request, tmp_path_factory):
    pieces = moved([*room(), *partition(), leaf("door"), box((1, 0, 1), (2, 0.3, 4))], (request.param, 0, 0))
    return scene_files(save_glb(tmp_path_factory.mktemp("scene") / "a.glb", pieces))


@pytest.mark.parametrize("rules", ["home", "habitat"])
def test_a_set_gets_the_navmesh_that_it_was_made_on(files, rules):
    navmesh = Simulator.open(files, settings=SceneSettings(rules=rules)).navmesh
    way = walk(navmesh, Pose(navmesh.snap((0.4, 0, 0.4))), Pose(navmesh.snap((3, 0, 3))))
    made = question(way.start, goal=way.actions[-1].pose, actions=way.actions)
    simulator = open_scene(files, [made])
    assert simulator.settings.rules == rules
    assert not [each.problem for each in check_question(made, simulator.navmesh, None) if each.problem]


@pytest.mark.parametrize("height", np.arange(4) / 10)
def test_a_typed_start_gets_the_home(files, height):
    assert open_scene(files, [question(Pose((3, height, 0.5)))]).settings.rules == "home"
