"""The runtime for one machine: threads, SQLite and the working folder."""
