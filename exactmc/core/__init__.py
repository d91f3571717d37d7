"""All that `verify` trusts. It imports nothing else of exactmc."""
