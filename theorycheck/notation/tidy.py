"""A formula's tokens without what only affects its looks, with one spelling for each sign and its brackets matched."""

import re
from collections.abc import Iterator
from itertools import accumulate
from string import ascii_letters, digits

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.brackets import check_depth, matched, with_intervals
from theorycheck.notation.characters import translate
from theorycheck.notation.groups import ungroup
from theorycheck.notation.relations_and_brackets import (
    CLOSERS,
    CLOSING,
    COMPARISONS,
    INFIXES,
    LIMIT_ARROW,
    RELATIONS,
    TEXTS,
)
from theorycheck.notation.tokens import (
    SPACED,
    TIGHT,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    commands,
    has,
    spell,
    split,
)

MAX_TOKENS = 10_000
_LONGEST_LENGTH = 12
FONTS = commands("mathrm mathit mathsf mathtt mathcal mathbb mathbf mathfrak operatorname")

_SPELLINGS = {
    r"\le": "leq leqslant leqq",
    r"\ge": "geq geqslant geqq",
    r"\ne": "neq",
    "<": "lt",
    ">": "gt",
    ":=": "coloneqq coloneq colonequals Coloneqq triangleq doteq defeq eqdef",
    "=:": "eqqcolon eqcolon equalscolon",
    ":": "colon vcentcolon",
    r"\frac": "tfrac dfrac cfrac nicefrac sfrac",
    r"\binom": "tbinom dbinom",
    r"\cdot": "times centerdot",
    "/": "div slash",
    "*": "ast star",
    "|": "vert",
    r"\|": "Vert parallel",
    r"\{": "lbrace",
    r"\}": "rbrace",
    "[": "lbrack",
    "]": "rbrack",
    r"\wedge": "land",
    r"\vee": "lor",
    r"\dots": "ldots cdots hdots dotsc dotsb dotsm dotsi dotso",
    r"\quad": "qquad hfill hfil",
    "\\\\": "cr newline",
    r"\to": "rightarrow longrightarrow",
    r"\gets": "leftarrow",
    r"\implies": "Rightarrow Longrightarrow",
    r"\iff": "Leftrightarrow Longleftrightarrow Leftarrow Longleftarrow impliedby",
    r"\hat": "widehat Hat",
    r"\tilde": "widetilde Tilde",
    r"\bar": "overline widebar Bar",
    r"\mathrm": "rm mathup",
    r"\mathit": "it",
    r"\mathsf": "sf",
    r"\mathbf": "bf bm boldsymbol pmb vec Vec bold mathbold symbf",
    r"\mathcal": "cal mathscr",
    r"\mathbb": "mathbbm mathds Bbb",
    r"\intertext": "shortintertext",
    r"\top": "intercal",
    r"\setminus": "backslash smallsetminus",
    r"\emptyset": "varnothing",
    **{rf"\{letter}": f"var{letter}" for letter in GREEK if letter.istitle()},
    r"\operatorname": "operatornamewithlimits",
}
_SYNONYMS = {old: new for new, olds in _SPELLINGS.items() for old in commands(olds)}
_DENIED = {r"\le": "leq", r"\ge": "geq", "<": "less", ">": "gtr"}
_PAIRS = {
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("=", "="): "=",
    ("<", "<"): r"\ll",
    (">", ">"): r"\gg",
    (":", "="): ":=",
    ("=", ":"): "=:",
    (r"\not", "="): r"\ne",
    ("\u0338", "="): r"\ne",
    (r"\not", r"\in"): r"\notin",
    **{(r"\not", sign): rf"\n{word}" for sign, word in _DENIED.items()},
    (r"\mid", r"\mid"): r"\|",
}
# These mean themselves, whatever stands beside them.
_PLAIN = frozenset((*ascii_letters, *digits, *"+-()[],/'", *("\\" + letter for letter in GREEK)))
_SPACES = commands(", ; : > thinspace medspace thickspace enspace enskip") | {"~", "\\ "}
_WIDE_SPACES, _SPACES_A_QUAD = ("~", "\\ ", r"\;"), 3
_MATH_SHIFTS = {"$", "$$"} | commands("[ ] ( )")
_PUNCTUATION = ("", ",", ";", ".")
_IGNORED = _MATH_SHIFTS | commands(
    """nonumber notag qedhere qed displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits allowbreak !
    negthinspace displaybreak nobreak linebreak mathstrut strut relax xspace protect small footnotesize normalsize large
    par / numberthis middle bgroup egroup aftergroup boldmath IEEEnonumber square blacksquare Box delimsize nonscript
    allowdisplaybreaks tiny scriptsize Large LARGE huge Huge unboldmath negmedspace negthickspace hline noindent
    centering IEEEyesnumber IEEEyessubnumber IEEEnosubnumber IEEEQEDhere nolinebreak unskip ignorespaces null leavevmode
    smallskip medskip bigskip newpage pagebreak nopagebreak footnotemark begingroup endgroup normalfont @ - m@th"""
)
_DROP_ARGUMENT = commands(
    """label tag phantom hphantom vphantom vspace color footnote stepcounter refstepcounter noalign index marginpar
    mspace"""
)
_SKIPS = commands("kern mkern hskip mskip vskip")
_LENGTH = re.compile(r"[-+]?[0-9.]*(pt|em|ex|mu|cm|mm|in|\\[a-z]*(skip|space|width|sep))")
# The number of arguments that each takes before the text that it sets in a box.
BOXES = {r"\raisebox": 1, r"\scalebox": 1, r"\resizebox": 2, r"\colorbox": 1, r"\makebox": 0, r"\fbox": 0}
_REFERENCES = commands("ref eqref cref Cref autoref cite citep citet")
_UNWRAPPED = commands(
    "mathrel mathbin mathop mathopen mathclose mathpunct lefteqn ensuremath shoveleft shoveright mathlarger mathsmaller"
)
_BRACED = commands(
    """boxed smash mathord mathinner underbrace overbrace underbracket overbracket mathnormal mathclap mathllap mathrlap
    cramped cancel bcancel xcancel"""
)
# With one of these over or under it, a relation sign holds only up to a factor, a term or a limit, or is a wish.
_MARKS_OF_OTHER_SIGNS = commands("sim approx cdot times log") | {"<", ">", "+", "?", "!"}
_LABEL = re.compile(r"\{((\\(text|mathrm|rm) ?\{?)?\(\w{1,4}\)\}+|\\(text\w*|mbox|eqref) ?\{.*)")
_APPROACH = re.compile(r"([A-Za-z]|\\[a-z]+) ?\\to ?[-+]?(\\infty|\d+(\^\{?[-+]\}?)?)")
_SWITCHES = commands("rm it sf bf cal")
_SIZE = re.compile(r"\\(?:m?(left|right)|[bB]igg?([lrm]?))")
_SIDED = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert"), "<": (r"\langle",) * 2, ">": (r"\rangle",) * 2}


def tidy(tokens: Tokens) -> list[Token]:
    """The formula with each bracket, font and environment as one token. An unmatched bracket becomes a fault."""
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"a formula is limited to {MAX_TOKENS} tokens", tokens[MAX_TOKENS])
    return matched(
        with_intervals(_clean(_nest(translate([token for token in tokens if not token.text.startswith("%")]))))
    )


def _nest(tokens: Tokens) -> list[Token]:
    """Match braces and environments."""
    cursor = Cursor(tokens)
    open_groups: list[tuple[Token, list[Token]]] = []
    current: list[Token] = []
    while cursor:
        token = cursor.take()
        if token.text not in ("{", "}") and not token.text.startswith((r"\begin", r"\end")):
            current.append(token)
            continue
        if token.text in (r"\begin", r"\end"):
            token = token.said(f"{token.text}{{{environment_name(cursor)}}}")
            _pass_layout(token, cursor)
        if token.text == "{" or token.text.startswith(r"\begin{"):
            open_groups.append((token, current))
            current = []
            check_depth(len(open_groups), token)
        elif token.text == "}" or token.text.startswith(r"\end{"):
            expected = open_groups[-1][0].text.replace(r"\begin", r"\end") if open_groups else ""
            if token.text != ("}" if expected == "{" else expected):
                raise Unreadable(f"{token.text} closes nothing", token)
            opener, outer = open_groups.pop()
            outer.append(opener.holding(opener.text, current, token.text))
            current = outer
        else:
            current.append(token)
    if open_groups:
        raise Unreadable(f"{open_groups[-1][0].text} is never closed", open_groups[-1][0])
    return current


def _pass_layout(begin: Token, cursor: Cursor) -> None:
    """Pass the arguments by which an environment sets its position and its columns."""
    has_columns = re.fullmatch(r"\\begin\{(\w*align\w*at|(sub)?array|IEEEeqnarray\w*|empheq)\}", begin.text)
    is_placed = spell(cursor.tokens[cursor.position : cursor.position + 3]) in ("[t]", "[b]", "[c]")
    if has_columns or begin.text == r"\begin{dmath}" or (is_placed and begin.text.endswith("ed}")):
        _pass_option(cursor)
    depth = int(bool(has_columns and cursor.take().text == "{"))
    while depth and (text := cursor.take().text):
        depth += (text == "{") - (text == "}")


def environment_name(cursor: Cursor) -> str:
    """Pass the name after `\\begin` or `\\end`, and give it without its star."""
    name = ""
    if cursor.accept("{"):
        while cursor and not cursor.accept("}"):
            name += cursor.take().text
    name = name.removesuffix("*")
    return "cases" if name == "dcases" else name


def flatten(tokens: Tokens) -> Iterator[Token]:
    """The tokens as they were before their braces were matched."""
    for token in tokens:
        if token.text == "{":
            yield from (token.said("{"), *flatten(token.inner), token.said("}"))
        else:
            yield token


def _clean(tokens: Tokens) -> list[Token]:
    if all(token.text in _PLAIN for token in tokens):
        return list(tokens)
    cursor, gap = Cursor(_checked_infixes(_without_guards(tokens))), TIGHT
    meant: list[Token] = []
    while cursor:
        first = cursor.peek()
        if first.text in _PLAIN and first.gap >= gap:
            meant.append(cursor.take())
            gap = TIGHT
            continue
        gap = max(gap, SPACED if first.text in _SPACES else first.gap)
        for token in _meaning(cursor) or _misplaced(first, meant, cursor):
            meant.append(token if token.gap >= gap else token._replace(gap=gap))
            gap = TIGHT
    result: list[Token] = []
    for token in ungroup(meant):
        if token.text in _PLAIN:
            result.append(token)
        else:
            _append(result, token)
    return result


def _without_guards(tokens: Tokens) -> Tokens:
    """`\\hat` for `\\ensuremath{\\hat}`, so that the command finds its argument after the braces."""
    if not has(tokens, (r"\ensuremath",)):
        return tokens
    cursor, result = Cursor(tokens), []
    while cursor:
        token = cursor.take()
        if token.text == r"\ensuremath" and len(cursor.peek().inner) == 1:
            token = cursor.take().inner[0]._replace(gap=token.gap)
        result.append(token)
    return result


def _checked_infixes(tokens: Tokens) -> Tokens:
    """The tokens, with a fault for each `\\over` or `\\choose` that takes in a relation sign or half a bracket.

    These reach over their whole group or cell, and of the brackets only `\\left` and `\\right` make a group.
    """
    if not has(tokens, INFIXES):
        return tokens
    groups: list[list[int]] = [[]]
    finished = []
    for index, token in enumerate(tokens):
        if token.text in (r"\left", r"\mleft"):
            groups.append([])
        elif token.text in (r"\right", r"\mright", "&", "\\\\"):
            finished.append(groups.pop())
            groups = groups or [[]]
        elif not index or tokens[index - 1].text not in (r"\left", r"\mleft", r"\right", r"\mright"):
            groups[-1].append(index)
    result = list(tokens)
    for group in (*finished, *groups):
        texts = [_SYNONYMS.get(tokens[index].text, tokens[index].text) for index in group]
        depths = accumulate((text in CLOSERS) - (text in CLOSING) for text in texts)
        has_relation = not RELATIONS.isdisjoint(texts)
        for index, text, depth in zip(group, texts, depths, strict=True):
            if text in INFIXES and (depth or has_relation):
                result[index] = tokens[index].fault(f"{text} takes in its whole group: write {{a {text} b}}")
    return result


def _misplaced(token: Token, before: Tokens, cursor: Cursor) -> list[Token]:
    """A fault for a token that prints nothing, if to pass it over would join what TeX keeps apart."""
    if token.text not in _SKIPS and before and before[-1].text in ("^", "_", r"\sqrt", r"\frac", r"\binom"):
        return [token.fault(f"{token.text} is no argument for {before[-1].text}: write braces")]
    is_inside = before and before[-1].text not in _PUNCTUATION and cursor.peek().text not in _PUNCTUATION
    if token.text in _MATH_SHIFTS and is_inside:
        return [token.fault(f"{token.text} starts or ends a formula inside another")]
    return []


def _append(result: list[Token], token: Token) -> None:
    last = result[-1] if result else None
    if last and (last.text, token.text) in _PAIRS:
        result[-1] = last.said(_PAIRS[last.text, token.text])
    elif last and (last.text, token.text) == ("!", "=") and last.gap and not token.gap:
        result[-1] = last.said(r"\ne")
    elif last and _are_one_word(last, token):
        result[-1] = last.holding(r"\mathrm", [*last.inner, *token.inner])
    elif last and last.text == token.text and token.text in RELATIONS:
        return
    else:
        result.append(token)


def _are_one_word(first: Token, second: Token) -> bool:
    """Whether two fonts spell the name of one operator, as in `\\mathbb{V}\\mathrm{ar}`."""
    return first.text in FONTS and bool(second.inner) and spell([*first.inner, *second.inner]) in ("Var", "Cov")


def _meaning(cursor: Cursor) -> list[Token]:
    """Pass one token with its arguments, and give what they amount to."""
    token = cursor.take()
    if token.text in _PLAIN:
        return [token]
    text = _SYNONYMS.get(token.text, token.text)
    if text == r"\begin{subarray}":
        return _listed(token.inner)
    if token.inner:
        return [token._replace(inner=tuple(_clean(token.inner)))]
    if text in _WIDE_SPACES and all(cursor.peek(ahead).text in _WIDE_SPACES for ahead in range(_SPACES_A_QUAD - 1)):
        while cursor.accept(*_WIDE_SPACES):
            pass
        return [token.said(r"\quad")]
    if text in _IGNORED or text in _SPACES:
        if text == r"\displaybreak":
            _pass_option(cursor)
        return []
    if text in _DROP_ARGUMENT or text == r"\hspace":
        cursor.accept("*")
        _pass_option(cursor)
        cursor.argument()
        return [token.said(r"\quad")] if text == r"\hspace" else []
    if text in (r"\addtocounter", r"\setcounter", r"\setlength", r"\rule"):
        _pass_option(cursor)
        return _passed(cursor, 2)
    if text in _SKIPS:
        _pass_length(cursor)
        return [token.said(r"\quad")] if text == r"\hskip" else []
    if text in (r"\eqno", r"\leqno"):
        cursor.rest()
        return []
    if text == "." and cursor.peek().text == cursor.peek(1).text == ".":
        while cursor.accept("."):
            pass
        return [token.said(r"\dots")]
    if text in COMPARISONS and cursor.peek().text in ("^", "_") and _is_label(cursor.peek(1), text):
        cursor.position += 2
    if text == r"\MoveEqLeft":
        _pass_option(cursor)
        return []
    if text in _REFERENCES:
        _pass_option(cursor)
        return [token.holding(r"\eqref", flatten(cursor.argument()))]
    if text in BOXES:
        return _boxed(token, cursor)
    if text in (r"\xrightarrow", r"\xlongrightarrow"):
        return [_arrow(token, cursor)]
    if text == r"\substack":
        return _listed(cursor.argument())
    if text in ("^", "_") and cursor.peek().text == "{" and all(map(_is_blank, _clean(cursor.peek().inner))):
        return _passed(cursor, 1)
    if size := _SIZE.fullmatch(text):
        return _sized(token, text, (size[1] or size[2])[:1], cursor.take())
    if text in TEXTS:
        return [token.holding(text, flatten(cursor.argument()))]
    if text == r"\operatorname" and _holds_sign(cursor):
        return _unwrapped(token.said(r"\mathop"), cursor)
    if text in FONTS:
        return [token.holding(text, _clean(_in_font(token, cursor)))]
    if text in _UNWRAPPED:
        return _unwrapped(token, cursor)
    if text in _BRACED or text == r"\textcolor":
        return [_braced(token, cursor)]
    if text in (r"\overset", r"\underset", r"\stackrel"):
        note, base = cursor.argument(), cursor.argument()
        is_label = has(base[:1], (r"\underbrace", r"\overbrace"))
        return [token.holding("{", _clean(base))] if is_label else _annotated(token, note, _clean(base))
    if text == "\\\\":
        cursor.accept("*")
        if cursor.peek().gap == TIGHT:
            _pass_option(cursor)
    return [token if text == token.text else token.said(text)]


def _is_blank(token: Token) -> bool:
    return token.text in TEXTS and all(each.text in _SPACES for each in token.inner)


def _is_label(script: Token, sign: str) -> bool:
    """Whether a script on a relation sign only names its reason. That on `\\lesssim` names a dependence."""
    return COMPARISONS[sign] in ("<", ">", "<=", ">=", "==") and bool(_LABEL.fullmatch(spell([script])))


def _arrow(token: Token, cursor: Cursor) -> Token:
    """Pass the notes of a long arrow. It holds them if they only say where a variable tends."""
    start = cursor.position
    _pass_option(cursor)
    return _limit_arrow(token, _clean([*cursor.since(start)[1:-1], *cursor.argument()]))


def _limit_arrow(token: Token, note: Tokens) -> Token:
    is_approach = _APPROACH.fullmatch(spell(note))
    return token.holding(LIMIT_ARROW, note) if is_approach else token.said(LIMIT_ARROW)


def _passed(cursor: Cursor, count: int) -> list[Token]:
    """Pass arguments that mean nothing."""
    for _ in range(count):
        cursor.argument()
    return []


def _pass_length(cursor: Cursor) -> None:
    for count in range(1, _LONGEST_LENGTH):
        if _LENGTH.fullmatch(spell(cursor.tokens[cursor.position : cursor.position + count])):
            cursor.position += count
            return


def _listed(rows: Tokens) -> list[Token]:
    """The rows of a stack, with a comma between each two."""
    result: list[Token] = []
    for row in filter(None, split(_clean(rows), ("\\\\",))):
        result += [row[0].said(",")] if result and result[-1].text not in (",", ":", ";") else []
        result += row
    return result


def _boxed(command: Token, cursor: Cursor) -> list[Token]:
    """Pass a box, and give the formula or else the text that it holds."""
    cursor.accept("*")
    _passed(cursor, BOXES[command.text])
    _pass_option(cursor)
    _pass_option(cursor)
    held = cursor.argument()
    inner = [token for token in held if token.text not in _IGNORED - _MATH_SHIFTS]
    if (
        spell([token for token in inner if token.text in _MATH_SHIFTS]) in ("$$", r"\(\)")
        and has(inner[:1], _MATH_SHIFTS)
        and has(inner[-1:], _MATH_SHIFTS)
    ):
        return _clean(inner[1:-1])
    return _clean(inner) if has(inner[:1], (r"\ensuremath",)) else [command.holding(r"\text", flatten(held))]


def _unwrapped(command: Token, cursor: Cursor) -> list[Token]:
    """Pass a command that sets the spacing of its argument. A relation sign in `\\mathop` may have a note."""
    inner = _clean(cursor.argument())
    if command.text == r"\mathop" and len(inner) == 1 and inner[0].text in RELATIONS:
        cursor.accept(r"\limits")
        while cursor.accept("^", "_"):
            inner = _annotated(command, cursor.argument(), inner)
    return inner


def _holds_sign(cursor: Cursor) -> bool:
    """Pass any star, and tell whether the argument that comes next is a relation sign."""
    cursor.accept("*")
    return len(inner := cursor.peek().inner) == 1 and _SYNONYMS.get(inner[0].text, inner[0].text) in RELATIONS


def _sized(command: Token, text: str, side: str, bracket: Token) -> list[Token]:
    """The bracket after a command that sets its size. `side` is l or r if the command says which it is on."""
    if not bracket.text:
        return [command.fault(f"{text} has no bracket after it")]
    name = _SYNONYMS.get(bracket.text, bracket.text)
    if name in _SIDED and side in ("l", "r"):
        return [command.said(_SIDED[name][side == "r"])]
    return [] if name == "." else _clean([bracket])


def _in_font(command: Token, cursor: Cursor) -> Tokens:
    """Pass what a font applies to: the argument or, for a switch, the rest of the group."""
    cursor.accept("*", r"\ensuremath")
    if command.text in _SWITCHES:
        return cursor.rest()
    return cursor.argument()


def _braced(command: Token, cursor: Cursor) -> Token:
    """Pass the arguments of a command that colours or frames a part of the formula, and the labels of a brace."""
    _pass_option(cursor)
    if command.text == r"\textcolor":
        cursor.argument()
    group = command.holding("{", _clean(cursor.argument()))
    if command.text.endswith(("brace", "bracket")):
        cursor.accept(r"\limits")
        while cursor.accept("_", "^"):
            _meaning(cursor)
    return group


def _pass_option(cursor: Cursor) -> None:
    if cursor.accept("["):
        while cursor and not cursor.accept("]"):
            cursor.take()


def _annotated(command: Token, written: Tokens, base: list[Token]) -> list[Token]:
    if not has(base, RELATIONS | {r"\implies", r"\iff"}):
        if command.text == r"\underset" and has(base[-2:-1], "_") and base[-1].text == "{" and len(base) == 3:
            return [*base[:2], command.holding("{", [*base[2].inner, command.said(","), *_clean(written)])]
        if command.text == r"\underset" and (len(base) == 1 or spell(base).startswith((r"\arg", r"\lim"))):
            return [*base, command.said("_"), command.holding("{", _clean(written))]
        return [command.fault(f"{command.text} is read only on a relation sign")]
    note = re.sub(r"\\(text\w*|math\w+|rm|tiny|small|script\w+)|[{} .]", "", spell(written)).lower()
    if base[0].text == "=" and note in ("def", r"\triangle", r"\delta", r"\bigtriangleup"):
        return [base[0].said(":=")]
    if base[0].text == r"\sim" and note == "iid":
        return [base[0], command.holding(r"\text", [command.said(letter)._replace(gap=TIGHT) for letter in note])]
    if base[0].text == r"\to" and has(written, (r"\to", r"\rightarrow")):
        return [_limit_arrow(base[0], _clean(written))]
    is_another_sign = note in _MARKS_OF_OTHER_SIGNS or has(written, (r"\to", r"\rightarrow"))
    return [base[0].said(r"\simeq")] if is_another_sign or (base[0].text == "=" and note in ("d", "law")) else base
