"""Look after an installation: status, pausing, copying and purging."""
