"""The exceptions this package raises on purpose. Each message is complete enough to show to a user."""


class MesonError(Exception):
    """A job could not be done."""


class InputError(MesonError, ValueError):
    """A value, a file or a model folder breaks a rule."""


def quoted(value: object) -> str:
    """A user's value for a message: in quotes, on one line and not too long."""
    text = " ".join(str(value).split())
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'
