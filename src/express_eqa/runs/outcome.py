"""What a worker sends back for a question."""

from dataclasses import dataclass

from express_eqa.runs.packing import PackedEpisode


@dataclass(frozen=True)
class Outcome:
    episode: PackedEpisode
    server_fault: str | None = None
    """What a server did wrong. The episode then says nothing about the agent, and is not stored."""
    scene_fault: str | None = None
    """The id of the scene, if that would not load."""
    hung: bool = False
    """The agent is still running, so its worker must be replaced."""
