"""How a job was started."""

from contextvars import ContextVar

command_line: ContextVar[tuple[str, ...]] = ContextVar("command_line", default=())
"""The arguments as typed; empty when cistrix is called from Python."""
