"""A reader compares one value that a script printed with the reply, in a ledger."""

import re


class Readers(list):
    """As a decorator, adds a reader of the calls that match, in replies with the fields `needs`."""

    def __call__(self, pattern, *needs):
        def register(reader):
            self.append((re.compile(pattern), set(needs), reader))
            return reader

        return register


def earlier(reply, reader):
    """The values that this reader has had from the script so far."""
    return [value for other, value in reply["seen"] if other is reader]


def estimated(fit):
    return [row for row in fit["coefficients"] if row["estimate"] is not None]


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def flat(value):
    return list(value.values()) if isinstance(value, dict) else value
