"""The read-only API under /api/v1: JSON, and the same tables as CSV. docs/api.md is its manual."""
