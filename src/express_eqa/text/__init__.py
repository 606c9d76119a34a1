"""The household vocabulary that agents, judges and authoring share."""
