"""Parse the text of an R expression into a tree. It is data: nothing in it is ever run."""

import math
import re
from typing import NoReturn

from concordant.errors import InputError, unknown
from concordant.study import size_limits
from concordant.study.expression import Call, Constant, Name, Node, Span, walk
from concordant.study.vocabulary import FUNCTIONS, PACKAGE_OF, SPECIALS, r_name

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME_CHARACTER = r"[^\s\x00-\x2d/:-@\[-^`{-\x7f]"  # letters of any script, digits, _ and .
_TOKEN = re.compile(
    rf"{NUMBER}(?!{_NAME_CHARACTER})|{_NAME_CHARACTER}+|`[^`]+`"
    r"""|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|%[^%\s]{0,9}%|#.*|\*\*|::|&&|\|\||<-|[<>=!]=|\S"""
)
_IS_NUMBER = re.compile(f"{NUMBER}L?").fullmatch
_IS_NAME = re.compile(_NAME_CHARACTER).match
_WORDS = {"TRUE": True, "FALSE": False, "NA": math.nan, "Inf": math.inf, "NULL": None}
_END = ""

# R's precedence: a higher number binds more tightly.
_NOT, _COMPARISON, _SIGN, _POWER = 3, 4, 9, 10
_BINARY = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARISON),
    **dict.fromkeys(("+", "-"), 5),
    **dict.fromkeys(("*", "/"), 6),
    **dict.fromkeys(("%in%", "%%", "%/%"), 7),
    ":": 8,
    **dict.fromkeys(("^", "**"), _POWER),
}
_ADVICE = {
    "=": "to compare, write ==",
    "&&": "write &",
    "||": "write |",
    "<-": "to compare with a negative number, write < -",
    "$": "name the column alone, without its data frame",
    "[": "name a column, and choose rows with --subset",
}
_NOT_SUPPORTED = {
    "Surv": "Surv() is not supported; put the column that marks the cases before the '~'",
}


class Parser:
    """Reads one text from left to right. `what` names the text in messages."""

    def __init__(self, text: str, what: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"a {what} must be text, not {type(text).__name__}")
        size_limits.require_within(
            len(text), size_limits.MAX_FORMULA_CHARACTERS, f"characters in the {what}"
        )
        self.text, self.what = text, what
        self.tokens: list[str] = _TOKEN.findall(text)
        if "#" in text:
            self.tokens = [token for token in self.tokens if token[0] != "#"]
        self.tokens += [_END, _END]
        self.at = 0
        self.edits: dict[Span, str] = {}  # what R must be given in place of these tokens

    def expression(self, tighter_than: int = 0, depth: int = 0) -> Node:
        """Read as far as the first operator that binds too loosely."""
        if depth > size_limits.MAX_EXPRESSION_DEPTH:
            self.fail(f"it is nested more than {size_limits.MAX_EXPRESSION_DEPTH} deep")
        left = self._operand(depth + 1)
        while (rank := _BINARY.get(operator := self.tokens[self.at], 0)) > tighter_than:
            self.at += 1
            right = self.expression(rank - (rank == _POWER), depth + 1)
            span = (left.span[0], self.at - 1)
            left = Call("^" if operator == "**" else operator, (left, right), span)
            if rank == _COMPARISON == _BINARY.get(self.tokens[self.at]):
                self.fail("two comparisons must be joined by & or |")
        return left

    def _operand(self, depth: int) -> Node:
        first = self.at
        token, following = self.tokens[first : first + 2]
        if token in ("(", "-", "+", "!"):
            self.at += 1
            inner = self.expression({"(": 0, "!": _NOT}.get(token, _SIGN), depth)
            if token == "(":
                self.expect(")")
            return Call(token, (inner,), (first, self.at - 1))
        span = (first, first)
        if len(token) > 1 and token[0] in "\"'":
            self.at += 1
            return Constant(self._text(token[1:-1]), span)
        is_quoted = len(token) > 2 and token[0] == "`"
        if not is_quoted and not _IS_NAME(token):
            self.unexpected("a column name")
        self.at += 1
        if following in ("(", "::"):
            return self._call(token, depth)
        if token in _WORDS:
            return Constant(_WORDS[token], span, token)
        if _IS_NUMBER(token):
            return Constant(float(token.removesuffix("L")), span, token * token.endswith("L"))
        if token == ".":
            return Call(".", (), span)
        name = token[1:-1] if is_quoted else token
        if (code := r_name(name)) != token and code != name:
            self.edits[span] = code
        return Name(name, span)

    def _text(self, inside: str) -> str:
        if re.search(r"\\[^\\\"']|[\x00-\x1f]", inside.replace("\\\\", "")):
            self.fail("a quoted text is one line, whose only escapes are \\\\, \\\" and \\'")
        return re.sub(r"\\(.)", r"\1", inside)

    def _call(self, function: str, depth: int) -> Call:
        first, package = self.at - 1, ""
        if self.take("::"):
            package, function = function, self.tokens[self.at]
            self.at += bool(function)
        if function not in PACKAGE_OF:
            self.fail(_NOT_SUPPORTED.get(function) or unknown("function", function, FUNCTIONS))
        if package and package != PACKAGE_OF[function]:
            self.fail(f"{function}() comes from {PACKAGE_OF[function]}, not from '{package}'")
        self.expect("(")
        arguments: list[Node] = []
        names = []
        while not arguments or self.take(","):
            is_named = self.tokens[self.at + 1] == "=" and _IS_NAME(self.tokens[self.at])
            names.append(self.tokens[self.at] if is_named else "")
            self.at += 2 if is_named else 0
            arguments.append(self.expression(0, depth))
        self.expect(")")
        if function == "I" and names != [""]:
            self.fail("I() takes one expression; to compare, write ==")
        span = (first, self.at - 1)
        return Call(function, tuple(arguments), span, tuple(names) if any(names) else (), package)

    def require_computable(self, node: Node) -> None:
        """Refuse, within a value, what only has a meaning among the terms."""
        if not isinstance(node, Call):
            return
        calls = []
        for each in walk(node):
            if isinstance(each, Call):  # pmin and pmax take a step for each argument
                calls += [each.function] * (
                    len(each.arguments) if each.function in ("pmin", "pmax") else 1
                )
        for special in (call for call in calls if call in SPECIALS):
            self.fail(f"{special}() must stand alone, joined to the rest by '+'")
        if "." in calls:
            self.fail("found '.' where it needs a column name")
        size_limits.require_within(
            len(calls), size_limits.MAX_OPERATIONS, "operations in one expression"
        )

    def typed(self, span: Span) -> str:
        """The tokens of a span, without spaces."""
        return "".join(self.tokens[span[0] : span[1] + 1])

    def r_text(self) -> str:
        """The text on one line, with the edits made."""
        if not self.edits and self.text.isprintable() and "#" not in self.text:
            return self.text.strip()
        places = [found.span() for found in _TOKEN.finditer(self.text) if found[0][0] != "#"]
        pieces, at, end = [], 0, 0
        # Of two edits that start together, the longer is made.
        edits = {first: (last, code) for (first, last), code in sorted(self.edits.items())}
        while at < len(places):
            last, code = edits.get(at, (at, self.tokens[at]))
            pieces += [" " * (places[at][0] > end), code]
            at, end = last + 1, places[last][1]
        return "".join(pieces).strip()

    def take(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def expect(self, token: str, wanted: str = "") -> None:
        if not self.take(token):
            self.unexpected(wanted or f"'{token}'")

    def expect_end(self, operator: str) -> None:
        self.expect(_END, f"{operator} (a column name with spaces or signs goes in backticks)")

    def unexpected(self, wanted: str) -> NoReturn:
        token = self.tokens[self.at]
        if token in _ADVICE:
            self.fail(f"found '{token}'; {_ADVICE[token]}")
        if len(token) > 1 and token[0] == "%" and token not in _BINARY:
            self.fail(f"unknown operator '{token}'")
        self.fail(f"found {repr(token) if token else 'the end'} where it needs {wanted}")

    def fail(self, reason: str) -> NoReturn:
        shown = self.text if len(self.text) <= 200 else f"{self.text[:200]}…"
        raise InputError(f"cannot read the {self.what} '{shown}': {reason}")
