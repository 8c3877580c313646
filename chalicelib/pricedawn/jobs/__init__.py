"""The only place where stages meet. Both runtimes run these jobs."""
