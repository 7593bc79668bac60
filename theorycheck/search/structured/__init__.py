"""The search for deductions about sums, means, vectors and functions, by way of claims about real variables."""
