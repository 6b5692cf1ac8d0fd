"""R's literals and identifiers.

A caller's text reaches a script in two ways only: through `literal`, as an escaped string, and
through `Names`, as an identifier made of letters and digits. Comments never hold any.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import isinf

from betahat.core.columns import Level

#: Lines of R. An item may hold several, and an empty one parts two steps.
Lines = Iterator[str]

_WIDTH = 90
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
#: R's reserved words, the arguments of `data.frame`, and what scripts put in formulas.
RESERVED = frozenset(
    """if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA NA_integer_
    NA_real_ NA_character_ NA_complex_ row.names check.rows check.names fix.empty.names
    stringsAsFactors design yhat""".split()  # noqa: SIM905
)
#: A string, a bracket, the end, or what R allows a line break after: a comma or a plus.
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|[][()]|[,+] |$""")


def literal(value: Level) -> str:
    """A value as R reads it back exactly."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return '"' + "".join(map(_character, value)) + '"'
    return repr(float(value) + 0.0).removesuffix(".0").replace("inf", "Inf", isinf(value))


def _character(character: str) -> str:
    if character.isprintable() or character in _ESCAPES:
        return _ESCAPES.get(character, character)
    return f"\\U{{{ord(character) or 0xFFFD:x}}}"  # R's strings cannot hold a NUL


def combined(items: Sequence[str]) -> str:
    """R expressions as one vector."""
    return items[0] if len(items) == 1 else f"c({', '.join(items)})"


def vector(values: Iterable[Level]) -> str:
    return combined(list(map(literal, values)))


def positions(indices: Iterable[int]) -> str:
    """Ascending positions from 0 as R's, from 1, with runs written as ranges."""
    items: list[str] = []
    for _, pairs in groupby(enumerate(indices), lambda pair: pair[1] - pair[0]):
        run = [index + 1 for _, index in pairs]
        items += [f"{run[0]}:{run[-1]}"] if len(run) > 2 else map(str, run)
    return combined(items)


def alternative(name: str) -> str:
    """The wire's `alternative` as R spells it."""
    return literal(name.replace("_", "."))


class Names:
    """Gives each column an identifier that no R function can trip over."""

    def __init__(self, numeric: Iterable[str], factors: Iterable[str] = ()) -> None:
        """A column that is among both gets two identifiers."""
        self._taken = set(RESERVED)
        self._repeats = Counter[str]()
        self._numeric = {name: self._fresh(name) for name in numeric}
        self._factors = {
            name: self._fresh(f"{name}_factor" if name in self._numeric else name)
            for name in factors
        }

    def __getitem__(self, name: str) -> str:
        return self._numeric.get(name) or self._factors[name]

    def factor(self, name: str) -> str:
        """The column as categories."""
        return self._factors[name]

    def _fresh(self, name: str) -> str:
        kept = (c if c.isalpha() or c in "0123456789._" else " " for c in name[:60])
        stem = "_".join("".join(kept).split())
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        fresh = stem
        while fresh in self._taken:
            self._repeats[stem] += 1
            fresh = f"{stem}_{self._repeats[stem] + 1}"
        self._taken.add(fresh)
        return fresh


def script(lines: Iterable[str]) -> str:
    """The whole text, with long lines broken and no two empty ones together."""
    rows = (row for item in lines for line in item.split("\n") for row in _broken(line))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(rows)).strip() + "\n"


def _broken(line: str) -> Lines:
    """Breaks each row in its second half, inside as few brackets as possible."""
    if len(line) <= _WIDTH or line.lstrip().startswith("#"):
        yield line
        return
    indent = " " * (len(line) - len(line.lstrip()) + 2)
    start, margin, depth = 0, "", 0
    breaks: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(line):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if token[0] not in (", ", "+ ", ""):
            continue
        while breaks and len(margin) + token.end() - start > _WIDTH:
            late = [place for place in breaks if place[1] - start > _WIDTH // 2] or breaks[-1:]
            _, end = min(reversed(late), key=lambda place: place[0])
            yield margin + line[start:end].rstrip()
            start, margin, breaks = end, indent, [place for place in breaks if place[1] > end]
        breaks.append((depth, token.end()))
    yield margin + line[start:]
