"""One episode's rules: budget, motion and sensors."""
