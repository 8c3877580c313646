"""Prices to change: exchange rates for the advice, the to-do list, and the ledger of what people approved."""
