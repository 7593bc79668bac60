"""Steps about vectors and about functions of a class. A goal becomes a weighted sum of facts and of squares."""
