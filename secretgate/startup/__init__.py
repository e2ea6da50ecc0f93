"""Every private API and import trick that shortens a process's start.

Each has a public route behind it, which gives the same result more slowly.
"""
