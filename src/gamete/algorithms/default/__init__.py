"""The algorithm that runs when none is named. docs/choosing.md gives the same rules as a table.

Each family is imported only if it is chosen, which keeps a new process quick to start.
"""
