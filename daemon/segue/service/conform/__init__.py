"""Tracing videos to their sources for the handlers. `tracer` runs the steps, and `work` does them in a worker."""
