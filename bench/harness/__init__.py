"""Runs Heddle beside PoCL and Intel's CPU runtime. `docs/performance.md` has the method."""
