"""For training agents: the Gymnasium environment, and trajectories as data sets."""
