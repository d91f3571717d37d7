"""Forged certificates. Each must be rejected, or record only what an independent computation finds true."""
