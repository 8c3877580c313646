"""A market that knows the truth, and the real jobs run on it night after night: `python -m benchmarks.simulator`."""
