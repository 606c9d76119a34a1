"""Fine-EQA: its policy, its maps, and its ways of choosing a move."""
