"""The question types and their file formats."""
