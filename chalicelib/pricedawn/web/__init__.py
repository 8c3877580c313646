"""The pages, the same behind Chalice and behind `pricedawn serve`."""
