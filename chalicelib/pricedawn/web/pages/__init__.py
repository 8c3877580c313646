"""One module for each page: `show` answers a GET, and `act` a POST."""
