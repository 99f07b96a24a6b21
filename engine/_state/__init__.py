"""Copies and digests of a world's state: snapshots and hashes."""
