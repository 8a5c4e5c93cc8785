"""Conditional logistic regression: the exact likelihood, and Efron's and Breslow's."""
