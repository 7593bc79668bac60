"""One formula in LaTeX or pasted Unicode, from its text to its meaning."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.calls import parse_with_calls
from theorycheck.notation.characters import to_plain, translate
from theorycheck.notation.conditions import Conditions, read_conditions
from theorycheck.notation.displays import MathStatement, arrange
from theorycheck.notation.known import PlainFacts
from theorycheck.notation.limits import LimitReader
from theorycheck.notation.macros import Expander
from theorycheck.notation.pasted import brace_scripts
from theorycheck.notation.relations_and_brackets import TEXTS
from theorycheck.notation.tidy import tidy
from theorycheck.notation.tokens import Token, Tokens, Unreadable, has, spell, tokenize
from theorycheck.notation.vocabulary import Vocabulary
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import MAX_LENGTH, ParseError

_ONE_ONLY = "only one formula is read here: give each hypothesis on its own, and each claim in turn"
_TYPED_TILDE = re.compile(r"(?<!~)[<>O]~")
# Words that limit a claim. They are looked for in text without its blanks.
_QUALIFIES = re.compile(r"for|if|when|where|provided|prob|unless|upto|enough|sufficiently|eventually|asymptotically")


class Asymptotics:
    """What the parts of one claim say besides their relations: the limits in closing phrases, and the subscripts."""

    def __init__(self) -> None:
        self.limits: list[Relation] = []
        self.dependences: set[frozenset[str]] = set()

    def note(self, reader: LimitReader) -> None:
        """Take over the subscripts that a reader has met. A claim has one list of them for all its constants."""
        for names, symbol in reader.dependences.items():
            self.dependences.add(names)
            if len(self.dependences) > 1:
                raise Unreadable("all hidden constants of a claim need the same subscript", symbol)


def read(
    text: str, functions: Collection[str] = (), known: PlainFacts | None = None, notes: Asymptotics | None = None
) -> Expr | Relation:
    """The one expression or chain that the text holds. Without `notes` it may say nothing that they would keep."""
    if plain := _as_plain(text, functions):
        return plain
    with placed_in(text):
        tokens: Tokens = tidied(text, is_pasted(text))
        reader = LimitReader(Vocabulary(tokens, functions), known)
        before, limit = reader.closing_limit(tokens)
        if limit and not before:
            return limit
        if limit and notes is not None:
            tokens = before
            notes.limits.append(limit)
        first, *others = _statements(tokens)
        if others:
            raise Unreadable(_ONE_ONLY, others[0].tokens[0])
        meaning = _meaning(reader, reader.without_dependences(first))
        if notes is not None:
            notes.note(reader)
        elif symbol := next((symbol for names, symbol in reader.dependences.items() if names), None):
            raise Unreadable("only a claim can say what the constant of an order of growth depends on", symbol)
        return meaning


def described(text: str) -> str:
    """The formula in the plain notation, with the limit and the dependences that it states."""
    notes = Asymptotics()
    meaning = read(text, notes=notes)
    stated = [*map(str, notes.limits), *(f"depends {', '.join(sorted(names))}" for names in notes.dependences if names)]
    return f"{meaning}  given  {', '.join(stated)}" if stated else str(meaning)


def _meaning(reader: LimitReader, statement: MathStatement) -> Expr | Relation:
    if not statement.signs:
        return reader.side(statement.tokens, statement.tokens[0])
    if relation := reader.asymptotic(statement, is_hypothesis=False):
        return relation
    found = read_conditions(reader, statement)
    if len(found.relations) != 1 or found.integers:
        raise Unreadable(_ONE_ONLY, statement.signs[0])
    return found.relations[0]


def read_hypotheses(text: str, known: PlainFacts | None = None, notes: Asymptotics | None = None) -> list[Conditions]:
    """What each statement in the text says."""
    if isinstance(plain := _as_plain(text), Relation):
        return [Conditions((plain,))]
    with placed_in(text):
        tokens = tidied(text, is_pasted(text))
        reader = LimitReader(Vocabulary(tokens), known)
        before, limit = reader.closing_limit(tokens)
        found = [_hypothesis(reader, statement) for statement in (_statements(before) if before or not limit else ())]
        (notes or Asymptotics()).note(reader)
        return [*found, Conditions((limit,))] if limit else found


def _hypothesis(reader: LimitReader, statement: MathStatement) -> Conditions:
    if not statement.signs:
        raise Unreadable("expected a relation sign such as \\le", statement.tokens[-1])
    statement = reader.without_dependences(statement)
    relation = reader.asymptotic(statement, is_hypothesis=True)
    return Conditions((relation,)) if relation else read_conditions(reader, statement)


def is_pasted(text: str) -> bool:
    """Whether the text has characters beyond ASCII, and no LaTeX."""
    return not text.isascii() and "\\" not in text and "$" not in text


def tidied(text: str, as_pasted: bool) -> list[Token]:
    """The tokens of a formula in LaTeX or pasted text, with its macros expanded."""
    if as_pasted:
        return tidy(brace_scripts(translate(_tokens(text))))
    return tidy(Expander().expand(_tokens(text)))


def _tokens(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise ParseError(f"a formula is limited to {MAX_LENGTH} characters", text, MAX_LENGTH)
    tokens = tokenize(text)
    for before, token in zip(tokens, tokens[1:], strict=False):
        if token.text.startswith("%") and before.is_digit and not token.gap:
            raise Unreadable("% starts a comment in LaTeX: write a percentage as a fraction", token)
    if typed := _TYPED_TILDE.search(text):
        meant = r"\tilde{O}" if typed[0] == "O~" else r"\lesssim or \gtrsim"
        raise ParseError(f"in LaTeX ~ is a space, so {typed[0]} is not {meant}", text, typed.start() + 1)
    return tokens


def _as_plain(text: str, functions: Collection[str] = ()) -> Expr | Relation | None:
    """The reading of text that is in the plain notation but for signs such as `≤` and Greek letters."""
    if not is_pasted(text):
        return None
    with suppress(ParseError):
        parsed = parse_with_calls(to_plain(text), functions)
        words = [name for name in parsed.free if len(stem := name.partition("_")[0]) > 1 and stem not in GREEK]
        may_be_products = bool(words) and ("*" not in text or any(set(word) <= parsed.free for word in words))
        if "e" not in parsed.free and not may_be_products and ("*" in text or "^" not in text):
            return parsed
    return None


@contextmanager
def placed_in(text: str) -> Iterator[None]:
    """Show a refusal under its place in the text."""
    try:
        yield
    except Unreadable as error:
        raise ParseError(error.reason, text, error.token.offset + 1) from None


def _statements(tokens: Tokens) -> list[MathStatement]:
    """The statements of a formula. Words are passed over only where they cannot change its meaning."""
    parts = arrange(tokens)
    found = [part for part in parts if isinstance(part, MathStatement)]
    for part in parts:
        if isinstance(part, MathStatement) or part.text in (",", ".", ";", "(", ")"):
            continue
        words = spell(part.inner).lower()
        is_remark = words.startswith(("(", "[", "by", "using")) or len(found) == 1 and parts[0] is found[0]
        says_more = _QUALIFIES.search(words) or has(part.inner, "$")
        is_remark = is_remark and (not says_more or words.startswith(("(by", "by")))
        if part.text not in TEXTS or not (is_remark or words in ("", "and")):
            raise Unreadable(_ONE_ONLY, part)
    if not found:
        raise Unreadable("there is no formula here", Token(""))
    return found
