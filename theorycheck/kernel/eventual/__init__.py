"""Claims about limits and orders, reduced to scalar lemmas and to the signs that formulas have in the end."""
