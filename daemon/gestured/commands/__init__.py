"""One module a command, named after it. Its `command` is a function, or a Typer app of subcommands.

`--help` imports them all, so anything heavy (numpy, numba, zmq, aiohttp) is imported inside the function.
"""
