"""Embodied question answering: EXPRESS-Bench, Fine-EQA and the EAC score.

The names exported here, by `express_eqa.mapping` and by `express_eqa.perception` are the Python interface.
Everything else is internal.
"""

import os
from typing import TYPE_CHECKING

from express_eqa.base.exports import lazy_getattr
from express_eqa.base.gym_id import register_environment

if TYPE_CHECKING:
    from express_eqa.base.contract import (
        Action,
        Agent,
        Answer,
        MapLayers,
        Marker,
        Move,
        Observation,
        Task,
        Trace,
    )
    from express_eqa.base.errors import EqaError
    from express_eqa.base.geometry import Box, Camera, Pose
    from express_eqa.benchmarks.benchmark import Benchmark, QuestionFile
    from express_eqa.benchmarks.question import Question
    from express_eqa.benchmarks.reading import read_questions
    from express_eqa.benchmarks.registry import rules_of
    from express_eqa.env.sensors import Sensor
    from express_eqa.models.messages import ChatRequest, Message
    from express_eqa.models.protocols import ModelFailure, Models, ServerFailure
    from express_eqa.models.providers import Meter
    from express_eqa.runs.config import load_settings
    from express_eqa.runs.settings import RunSettings
    from express_eqa.scoring.comparison import Comparison
    from express_eqa.scoring.judges.marks import Judge, Mark
    from express_eqa.scoring.metrics import Metric, ScoredEpisode
    from express_eqa.scoring.scores import Scores
    from express_eqa.scoring.tables import format_comparison, format_scores
    from express_eqa.training.actions import waypoint_decision
    from express_eqa.training.environment import EqaEnv
    from express_eqa.training.export import export_trajectories
    from express_eqa.training.observations import as_arrays
    from express_eqa.workflows.ask import AskResult, Visit, ask
    from express_eqa.workflows.build import BuildSettings, build
    from express_eqa.workflows.check_agent import check_agent
    from express_eqa.workflows.compare import compare
    from express_eqa.workflows.dataset_check import check_dataset
    from express_eqa.workflows.exchange import import_results, merge
    from express_eqa.workflows.export import export
    from express_eqa.workflows.houses import make_houses
    from express_eqa.workflows.judges import audit_frames, audit_judge, audit_marked, compare_judges
    from express_eqa.workflows.play import play
    from express_eqa.workflows.report import write_animation, write_report
    from express_eqa.workflows.results import results, results_frame
    from express_eqa.workflows.review import review
    from express_eqa.workflows.run import run
    from express_eqa.workflows.run_result import RunResult
    from express_eqa.workflows.score import score
    from express_eqa.workflows.sweep import SweepResult, sweep
    from express_eqa.world.checking import describe_scene
    from express_eqa.world.navmesh.mesh import NavMesh
    from express_eqa.world.settings import SceneSettings
    from express_eqa.world.simulator import Simulator

# OpenBLAS reads this as numpy loads. Its threads would spin after each small product, and starve the models.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
register_environment()

__version__ = "0.3.0"
__all__ = [
    "Action", "Agent", "Answer", "AskResult", "Benchmark", "Box", "BuildSettings", "Camera", "ChatRequest",
    "Comparison", "EqaEnv", "EqaError", "Judge", "MapLayers", "Mark", "Marker", "Message", "Meter",
    "Metric", "ModelFailure", "Models", "Move", "NavMesh", "Observation", "Pose", "Question",
    "QuestionFile", "RunResult", "RunSettings", "SceneSettings", "ScoredEpisode", "Scores", "Sensor",
    "ServerFailure", "Simulator", "SweepResult", "Task", "Trace", "Visit", "as_arrays", "ask",
    "audit_frames", "audit_judge", "audit_marked", "build", "check_agent", "check_dataset", "compare",
    "compare_judges", "describe_scene", "export", "export_trajectories", "format_comparison",
    "format_scores", "import_results", "load_settings", "make_houses", "merge", "play", "read_questions",
    "results", "results_frame", "review", "rules_of", "run", "score", "sweep", "waypoint_decision",
    "write_animation", "write_report",
]  # fmt: skip

__getattr__ = lazy_getattr(
    __name__,
    {
        "base.contract": (
            "Action",
            "Agent",
            "Answer",
            "MapLayers",
            "Marker",
            "Move",
            "Observation",
            "Task",
            "Trace",
        ),
        "base.errors": ("EqaError",),
        "base.geometry": ("Box", "Camera", "Pose"),
        "benchmarks.benchmark": ("Benchmark", "QuestionFile"),
        "benchmarks.question": ("Question",),
        "benchmarks.reading": ("read_questions",),
        "benchmarks.registry": ("rules_of",),
        "env.sensors": ("Sensor",),
        "models.messages": ("ChatRequest", "Message"),
        "models.protocols": ("ModelFailure", "Models", "ServerFailure"),
        "models.providers": ("Meter",),
        "runs.config": ("load_settings",),
        "runs.settings": ("RunSettings",),
        "scoring.comparison": ("Comparison",),
        "scoring.judges.marks": ("Judge", "Mark"),
        "scoring.metrics": ("Metric", "ScoredEpisode"),
        "scoring.scores": ("Scores",),
        "scoring.tables": ("format_comparison", "format_scores"),
        "training.actions": ("waypoint_decision",),
        "training.environment": ("EqaEnv",),
        "training.export": ("export_trajectories",),
        "training.observations": ("as_arrays",),
        "workflows.ask": ("AskResult", "Visit", "ask"),
        "workflows.build": ("BuildSettings", "build"),
        "workflows.check_agent": ("check_agent",),
        "workflows.compare": ("compare",),
        "workflows.dataset_check": ("check_dataset",),
        "workflows.exchange": ("import_results", "merge"),
        "workflows.export": ("export",),
        "workflows.houses": ("make_houses",),
        "workflows.judges": ("audit_frames", "audit_judge", "audit_marked", "compare_judges"),
        "workflows.play": ("play",),
        "workflows.report": ("write_animation", "write_report"),
        "workflows.results": ("results", "results_frame"),
        "workflows.review": ("review",),
        "workflows.run": ("run",),
        "workflows.run_result": ("RunResult",),
        "workflows.score": ("score",),
        "workflows.sweep": ("SweepResult", "sweep"),
        "world.checking": ("describe_scene",),
        "world.navmesh.mesh": ("NavMesh",),
        "world.settings": ("SceneSettings",),
        "world.simulator": ("Simulator",),
    },
)
