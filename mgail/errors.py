"""The two kinds of failure that reach users as one message."""


class InputError(ValueError):
    """A setting, file or environment that cannot be used. The command line exits with 2."""


class TrainingError(RuntimeError):
    """Work that had started cannot go on. The command line exits with 1."""


def out_of_memory(error: MemoryError) -> str:
    return f"Out of memory ({error})." if str(error) else "Out of memory."
