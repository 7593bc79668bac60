"""LaTeX and pasted text with sequences, conditions, random variables, vectors and unknown functions."""
