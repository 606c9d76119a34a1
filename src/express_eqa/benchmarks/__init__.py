"""Question sets: their file formats, and the rules that each is run and scored under."""
