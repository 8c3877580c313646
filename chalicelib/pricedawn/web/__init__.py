"""One WSGI application, the same on AWS Lambda and behind `pricedawn serve`."""
