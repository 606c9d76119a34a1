"""English questions read by their wording, for models that are too small to plan."""
