"""Evaluations needed on real genes: families of problems, each under several conditions."""
