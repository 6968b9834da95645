"""Language and speech models, a token at a time."""
