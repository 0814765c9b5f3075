"""Speed and coverage measurements. `python -m benchmarks --help` lists the parts."""
