"""The parts of benchmarks/teaching.py."""
