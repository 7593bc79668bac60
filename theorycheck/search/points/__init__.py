"""Numerical work on points, for samples, witnesses and constants: one evaluator, one chart and one optimiser."""
