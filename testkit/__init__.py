"""Servers, mail and scripted models that the tests and the benchmarks share. It imports neither."""
