"""The error that ends a command with one message, and the exit codes that schedulers see."""

FAILED = 1
# EX_TEMPFAIL of sysexits.h: nothing is wrong, and a later try may succeed.
BUSY = 75


class CommandError(Exception):
    """The message names the cause and, where there is one, the remedy."""

    def __init__(self, message: str, exit_code: int = FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code
