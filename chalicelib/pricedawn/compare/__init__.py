"""Matches → verdicts, advice and margins."""
