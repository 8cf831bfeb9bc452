"""Errors, messages, threads, caches and atomic writes."""
