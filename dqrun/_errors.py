"""The one exception that reaches users."""


class DqrunError(Exception):
    """Something a person has to put right. The message says what is wrong and what to do next."""
