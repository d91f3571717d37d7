"""Quantities of a chain: each a definition and the rules of its witnesses."""
