"""The earlier name of `EpisodeRules`, until its last importer has moved."""

from express_eqa.env.rules import EpisodeRules

Protocol = EpisodeRules
