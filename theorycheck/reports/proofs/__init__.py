"""Proofs for a reader: one document of words and formulas, shown as text, LaTeX or HTML."""
