"""What an agent that has no `Settings` of its own is given."""

from express_eqa.agents.fine_eqa.settings import FineEqaSettings
from express_eqa.agents.observer_settings import RecordingSettings
from express_eqa.agents.scout.settings import ScoutSettings


class AgentSettings(FineEqaSettings, RecordingSettings):
    """Users' agents and settings files rely on these keys, so none may go."""

    scout: ScoutSettings = ScoutSettings()
