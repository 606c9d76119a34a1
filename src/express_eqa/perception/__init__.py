"""What the explorers ask about a view, answered by a vision-language model or by embeddings."""
