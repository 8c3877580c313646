"""The past of offers and of the market, the questions that are asked of it, and the tables that `export` prints."""
