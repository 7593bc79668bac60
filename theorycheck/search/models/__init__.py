"""The search for finite models: one that fails a structured claim, and one that meets its hypotheses."""
