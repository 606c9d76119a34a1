import pytest

from express_eqa.base.dotted import flatten
from express_eqa.base.errors import EqaError
from express_eqa.runs import released
from express_eqa.runs.config import load_settings, parse_assignments, with_overrides
from express_eqa.runs.settings import RunSettings

# The keys and values of the released Fine-EQA's configuration.
RELEASED = """
{seed: 42, dataset_path: a.json, scene_data_path: a, output_dir: b, rgb_sensor: True, depth_sensor: True,
 semantic_sensor: True, save_obs: true, save_freq: 5, camera_height: 1.5, camera_tilt_deg: 0, img_width: 512,
 img_height: 512, hfov: 90, tsdf_grid_size: 0.1, margin_w_ratio: 0.25, margin_h_ratio: 0.6,
 init_clearance: 0.5, max_step_room_size_ratio: 3, black_pixel_ratio: 0.5, min_random_init_steps: 2,
 gsv_T: 0.5, gsv_F: 3, vlm: {hf_token: , device: "cuda:0", model_id: prism-dinosiglip+7b},
 planner: {dist_T: 10, unexplored_T: 0.2, unoccupied_T: 2.0, val_T: 0.5, val_dir_T: 0.5,
  max_val_check_frontier: 3, smooth_sigma: 5, eps: 1, min_dist_from_cur: 0.5, max_dist_from_cur: 3,
  frontier_spacing: 1.5, frontier_min_neighbors: 3, frontier_max_neighbors: 4,
  max_unexplored_check_frontier: 3, max_unoccupied_check_frontier: 1},
 visual_prompt: {cluster_threshold: 1.0, num_prompt_points: 3, num_max_unoccupied: 300,
  min_points_for_clustering: 3, point_min_dist: 2, point_max_dist: 10, cam_offset: 0.6,
  min_num_prompt_points: 2, circle_radius: 18}}
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8", **layers):
        (tmp_path / "my.yaml").write_text(text, encoding)
        return load_settings(tmp_path / "my.yaml", **layers)

    return from_text


def test_the_released_file_gives_our_defaults_and_says_what_it_drops(load, caplog):
    assert load(RELEASED).model_dump() == RunSettings(seed=42).model_dump()
    assert all(key in caplog.text for key in released.DROPPED)


def test_each_released_key_has_a_setting_of_its_own():
    ours = [released.translate(key, 1)[0] for key in released.RELEASED_KEYS if key not in released.DROPPED]
    assert len(set(ours)) == len(ours)
    assert set(ours) <= set(flatten(RunSettings().model_dump()))


def test_changes_to_the_released_file_carry_over_but_never_its_token(load, caplog):
    settings = load("init_clearance: 0.4\nsave_obs: False\nplanner: {dist_T: 7}\nvlm: {hf_token: hf_secret}")
    assert (settings.agent.voxels.start_clearance, settings.keep_frames) == (0.8, "last")
    assert settings.agent.frontiers.distance_temperature == 7
    assert "hf_secret" not in caplog.text + settings.model_dump_json()


def test_each_layer_overrides_the_one_before(load):
    settings = load(
        "seed: 1\nprotocol:\n  max_steps: 9\n  camera.width: 64\nmodels:\n  stop: openai:file",
        preset="paper",
        models=["answer=openai:flag"],
        overrides=parse_assignments(["protocol.max_steps = null", "models.backoff=1e-3"]),
    )
    assert (settings.seed, settings.protocol.max_steps, settings.protocol.camera.width) == (1, None, 64)
    assert (settings.judge, settings.agent.perception, settings.models.backoff) == ("paper", "vlm", 0.001)
    models = [settings.models.endpoint(role).model for role in ("ranking", "stop", "answer")]
    assert models == ["openai:gpt-4o-mini", "openai:file", "openai:flag"]


def test_one_model_for_all_roles_replaces_the_presets_but_not_a_named_role_or_the_judge():
    models = load_settings(preset="paper", models=["stop=openai:b", "openai:a"]).models
    assert [models.endpoint(role).name for role in ("ranking", "perception", "stop", "judge")] == [
        *"aab",
        "gpt-4o-mini",
    ]
    assert load_settings(models=["openai:a"]).models.endpoint("judge").name == "a"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(load, encoding):
    assert load("# Größe\r\nseed: '010'\r\nagent:\r\n", encoding).seed == 10


def test_an_empty_file_gives_the_defaults(load):
    assert load("") == RunSettings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: 1", r"my\.yaml, line 1: unknown setting 'sead'. The nearest valid one is 'seed'"),
        ("max_steps: 1", "nearest valid one is 'protocol.max_steps'"),
        ("protocol:\n  camera:\n    widht: 64", "line 3.*nearest valid one is 'protocol.camera.width'"),
        ("protocl:\n  max_steps: 1", "nearest valid one is 'protocol'"),
        ("planner:\n  dist_t: 1", "nearest valid one is 'planner.dist_T'"),
        ("agent: fine-eqa", "'agent' is a group of settings"),
        ("seed: 1\nseed: 2", "line 2: seed is already set at .*line 1"),
        ("\nseed: -1", "line 2: seed: .*greater than or equal to 0"),
        ("seed: [1]", "seed: .*valid integer"),
        ("hfov: .nan", "hfov_degrees: "),
        ("init_clearance: wide", "line 1: init_clearance: .*valid number"),
        ("models: {chat: gpt-4o}", "hf:REPO_OR_FOLDER or openai:MODEL"),
        ("- seed", "must hold lines of"),
        ("seed: [1", "is not valid YAML"),
        ("seed: \x00", "is not YAML text"),
        ("agent: &a {mine: *a}", "nested too deeply"),
        ("protocol: &p {camera: *p}", "unknown setting 'protocol.camera.camera'"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(EqaError, match=message):
        load(text)


def test_mistakes_on_the_command_line_are_named():
    with pytest.raises(EqaError, match="KEY=VALUE"):
        parse_assignments(["seed"])
    with pytest.raises(EqaError, match="Choose from: paper"):
        load_settings(preset="fast")
    with pytest.raises(EqaError, match="environment variable") as refusal:
        load_settings(overrides={"models.key_variable": "sk-secret"})
    assert "sk-secret" not in str(refusal.value)


def test_only_the_default_answering_model_is_guided_unless_told_otherwise():
    assert load_settings().agent.answering == "guided"
    assert load_settings(models=["answer=openai:big"]).agent.answering == "plain"
    told = load_settings(models=["openai:big"], overrides={"agent.answering": "guided"})
    assert told.agent.answering == "guided"


def test_a_components_settings_are_kept_for_it_to_check(load):
    text = "agent:\n  plan: {rooms: [a, b]}\njudge: mine\njudge.strict: yes\nmetric:\n  my.module:M.cap: 3"
    settings = load(text, models=["planner=openai:m"])
    assert settings.agent_settings == {"plan.rooms": ["a", "b"]}
    assert (settings.judge, settings.judge_settings) == ("mine", {"strict": "yes"})
    assert settings.metric_settings == {"my.module:M": {"cap": "3"}}
    assert settings.models.endpoint("planner").model == "openai:m"


def test_overrides_on_finished_settings_give_what_loading_them_together_gives():
    first = {"agent.mine": 1, "agent.visits.looks": 2, "models.answer": "openai:big", "metric.m.k": 1}
    second = {"seed": "3", "models.answer": None, "agent.mine": 2}
    assert with_overrides(load_settings(overrides=first), second) == load_settings(overrides=first | second)
