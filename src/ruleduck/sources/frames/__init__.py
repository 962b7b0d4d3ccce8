"""Reads data that is in Python already: frames, Arrow tables and lists."""
