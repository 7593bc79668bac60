"""What the words around a formula make of it: something assumed, a condition on its neighbours, or a claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from theorycheck.drafts.document import Formula, Reference, Sentence, words_of
from theorycheck.drafts.formula_forms import as_chain, is_derivative, is_range, looks_like_condition, qualifies
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import mentions
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import has, spell, walk
from theorycheck.notation.vocabulary import defined_name


class Role(Enum):
    """An assumption lasts to the end of its environment, and a condition holds for the claims that it qualifies."""

    ASSUMPTION = auto()
    CONDITION = auto()
    CLAIM = auto()


# The cue of a choice that is made under an "if".
IN_BRANCH = "branch"
_CONSTRAINT = "subject to"
_ORDERS = "let|fix|assume[sd]?|suppose|consider|take|choose|pick|select|set|put|defined?|write|denote|abbreviate"
_ACHIEVES = "attains?|achieves?|enjoys?|suffers?|incurs?|obeys?"
_CUE = re.compile(
    rf"\b(?:(?P<order>defined (?:by|as)|(?<!the )(?<!a )(?<!as we )(?!(?<=can )write)(?:{_ORDERS})"
    r"|throughout|wlog|w l o g|generality|restrict|introduce)"
    r"|(?P<choice>(?:lett|fix|tak|choos|pick|sett|putt|defin|writ|denot|substitut|select)ing"
    r"|substitute|substitution|choice|chosen)"
    r"|(?P<reason>since|because|us(?:e[sd]?|ing)|recall(?:ing)?|due to|thanks to|(?:by|from) the|fact"
    r"|(?:together|along|combin\w+(?: \S+){0,3}) with|inequality|(?:as|by|from)(?= \$)"
    r"|(?<=, )by(?= (?:\w+ |\( )?#))"
    r"|(?P<exists>there (?:exists?|is|are)|for some)"
    r"|(?P<strong>(?<!only )if|assuming|supposing|when|whenever|provided|(?:as|so) (?:long|soon) as|once"
    r"|(?<!this )(?<!that )(?<!either )(?<!which )(?<!each )(?<!any )(?<!every )case"
    r"|(?<!solving )for|given(?! by)|such that|s t|satisfying|subject to|regime|range|region|(?:on|under) the event)"
    r"|(?P<weak>where|with(?! (?:high )?probability)|at(?! most| least)|on|over|under"
    r"|(?:any|every|each|all)(?! cases?))"
    r"|(?P<claim>then|ha(?:ve|s)|gets?|obtain\w*|giv(?:es?|ing)|yield\w*|impl(?:y|ies|ying)|hence|thus|therefore"
    r"|so|follows?|shows?|conclude|deduce|holds?|note|notice|observe|know|see|find|becomes?|reads?|prove[sn]?|claim"
    r"|check|verify|consequently|moreover|furthermore|ensur\w+|guarantee\w*|leads?|means|satisf(?:ies|y)|i e|that is"
    r"|at most|at least|bounded|equals?|is|are|iff|given by|can write|written"
    rf"|{_ACHIEVES}|in (?:which|this|that) case|be the case that))\b"
)
# These words also describe what is being assumed: "let X be a variable that has ...".
_DESCRIPTIVE = re.compile(
    r"ha(ve|s)|satisf(ies|y)|holds?|is|are|at most|at least|bounded|equals?|that is|i e|fact|given by|" + _ACHIEVES
)
_MAIN_CLAUSE = re.compile(
    r"[,:](?! (where|and|so|which|since|because|as|with|for|if|but|hence|while|by)\b)"
    r"|(\w+ ){0,2}(we|one|it|there|then|the)\b"
)
_DEFINES = re.compile(
    r"\b(define|defining|introduce|denote|defined (by|as|through|via))"
    r"( (?!ha(ve|s)\b|get|obtain|then|so\b|hence|thus|is\b|are\b|that|which|satisf|and\b|we\b|gives|yield)"
    r"\w+){0,6}( :)?$"
)
_CONDITIONED = re.compile(
    r"\b(condition(ed|ing|al|ally)? on|under the (\w+ )?(assumption|condition|hypothesis|constraint))"
    r"( the event)?( that)?( :)?$"
    r"|\b(rounds?|steps?|times?|indices|terms|points|values|iterations?|those) (where|with)$"
)
_CHOOSES = re.compile(r"\b(choos|pick|tak|select|set|fix|let)\w*( \w+){0,3}$")
_SO_THAT = re.compile(r"^((?:be chosen |sufficiently \w+ |\w+ enough )?)(?:so that|(?<=enough )that)$")
_TWO_WORDS = re.compile(r"if (, )?and only if|\bnon (?=negative|positive|zero)")
_ON_INTERVAL = re.compile(r"(, )?(which )?(holds |(is )?(true|valid) )?on( the (interval|range))?")
_VERB_FIRST = re.compile(r"(?!and\b|or\b|but\b|[()])(\w+ ){0,2}(\w{3,}s|will|must|can)\b")
_CASE_LABEL = re.compile(r"(sub)?case( \(?( ?\w{1,3}){1,2}( \))?)?( [:,(])?")
_EXISTS = re.compile(r"\bthere (exists?|is|are)\b")
# "Assume that for all $t$ we have ..." claims nothing.
_ASSUMED_FOR_ALL = re.compile(
    r"\b(assume|suppose)( that)?( ,)? for (all|any|every|each)( \w+){0,2} \$( (,|and) \$)* ?(, ?)?(we have|it holds)?"
    r"( that)?( ?:)?$"
)
_SUPPOSING = re.compile(r"\b(assum|suppos|if\b|when|provided|long as|once|case|such that|satisf|so that|subject to)")
# In these moods "with" and the like go on describing the same thing. Only the listed words start a condition.
_GOVERNING = {"order": ("if", "when", "whenever"), "exists": ("if", "when", "whenever", "for")}


@dataclass(eq=False)
class Mention:
    """A formula in its sentence, between the words `lead` and `trail`.

    `cue` is the word that gave it its role, and `mood` the kind of that word: a group of `_CUE`.
    """

    formula: Formula
    lead: str
    trail: str
    role: Role = Role.CLAIM
    cue: str = ""
    mood: str = "claim"
    traits: set[str] = field(default_factory=set)
    properties: list[str] = field(default_factory=list)
    # The ranges that words give its symbols, as formulas.
    limits: list[MathStatement] = field(default_factory=list)
    # A claim is made under its `conditions`, perhaps under its `hints`, and where its `excluded` fail ("otherwise").
    conditions: list[Mention] = field(default_factory=list)
    hints: list[Mention] = field(default_factory=list)
    excluded: list[Mention] = field(default_factory=list)
    # Whether the text says that it holds, and does not only name it, deny it or offer it as one of several.
    is_asserted: bool = True
    # Whether it is the premise of an implication.
    is_antecedent: bool = False
    # Whether it is a part of the claim before it, as in "..., where $L = 2n$".
    is_attached: bool = False
    # Whether it names a value in passing, as in "with equality at $x = 1$".
    is_remark: bool = False
    serves_reason: bool = False
    # Whether it describes what a method gives, as in "it returns an $x$ with $f(x) \le 1$".
    is_result: bool = False
    # Whether the text has yet to show it.
    is_goal: bool = False

    @property
    def statement(self) -> MathStatement:
        """The formula's tokens."""
        return self.formula.statement

    @property
    def is_claim(self) -> bool:
        """Whether it is a relation that the text puts forward."""
        return self.role is Role.CLAIM and has(self.statement.signs, COMPARISONS)

    @property
    def is_derivation(self) -> bool:
        """Whether it is a displayed chain, which is claimed whatever the words around it."""
        return self.formula.is_display and len(self.statement.signs) > 1 and not is_range(self.statement)

    @property
    def is_defining(self) -> bool:
        """Whether the words introduce it as a definition, however its left side is written."""
        return has(self.statement.signs[:1], ("=", ":=")) and bool(_DEFINES.search(self.lead))

    @property
    def is_supposed(self) -> bool:
        """Whether it is the condition of one branch of the argument."""
        return self.cue in ("if", "when", "whenever", "case", "provided", "once") or self.cue.endswith(" as")

    @property
    def continues_list(self) -> bool:
        """Whether only a comma or "and" parts it from the formula before it."""
        return self.lead in ("and", ",", ", and")


def understand(sentence: Sentence, mood: str) -> list[Mention]:
    """The formulas of a sentence that starts in this mood, with their roles."""
    found = _mentions(sentence)
    cue = ""
    for index, mention in enumerate(found):
        mood, cue, distance = _mood(mention.lead, mood, cue)
        if mood not in ("claim", "reason") and _breaks_off(mood, distance, found, index):
            mood, cue = "claim", ""
        mention.mood, mention.cue = mood, cue
        if mood == "order" and re.search(r"\bfor( (?!some)\w+){0,2}$", mention.lead):
            mention.mood, mention.cue = "strong", "for"
        if mention.lead.endswith("unless") and mention.trail.startswith(", in which case"):
            mention.mood, mention.cue = "strong", "if"
        if _goes_on_explaining(mention, found[:index]):
            mention.mood, mention.cue = "weak", "where"
        mention.role = _role(mention)
        if settled := _settled_by_words(sentence, found, index):
            mention.role, mention.mood, mention.cue = settled
            mood, cue = settled[1:]
    return found


def _settled_by_words(sentence: Sentence, found: list[Mention], index: int) -> tuple[Role, str, str] | None:
    """The role, the mood and the cue of a formula that its words keep from being a claim, whatever its form."""
    mention = found[index]
    if mention.role is Role.CONDITION and mention.mood == "weak" and _CONDITIONED.search(mention.lead):
        return Role.CONDITION, "strong", "if"
    if mention.role is not Role.CLAIM or not mention.statement.signs:
        return None
    if mention.is_defining:
        return Role.ASSUMPTION, "order", "define"
    if mention.is_derivation and has(mention.statement.signs[1:], ("=",)):
        return None
    is_listed = any(other.cue == _CONSTRAINT for other in found[:index]) and mention.lead.strip(", ") in ("", "and")
    if is_listed or re.search(r"\b(s t|subject to)( :)?$", mention.lead) and not _EXISTS.search(sentence.text):
        return Role.CONDITION, "strong", _CONSTRAINT
    if _CONDITIONED.search(mention.lead):
        return Role.CONDITION, "strong", "if"
    if not index and _heads_case(sentence, mention):
        return Role.CONDITION, "strong", "case"
    words = " $ ".join(other.lead for other in found[: index + 1])
    return (Role.ASSUMPTION, "order", "assume") if _ASSUMED_FOR_ALL.search(words) else None


def _heads_case(sentence: Sentence, first: Mention) -> bool:
    """Whether the first formula of a sentence is the label of a case, as in "Case 2: $x > y$" or "$x > y$: then"."""
    is_marked = sentence.opens_item or sentence.is_heading or sentence.starts_emphasised
    is_label = is_marked and len(first.lead.split()) < 2 and first.trail.startswith(":")
    return not first.formula.is_display and (is_label or bool(_CASE_LABEL.fullmatch(first.lead)))


def _goes_on_explaining(mention: Mention, earlier: list[Mention]) -> bool:
    """Whether it is a later definition in "where $y$ is the rate and $x = 1/n$"."""
    statement = mention.statement
    is_definition = spell(statement.signs) in ("=", ":=") and defined_name(statement.sides[0]) is not None
    is_listed = mention.cue in ("is", "are") and mention.lead.endswith(("and", ","))
    return is_definition and is_listed and any(other.cue == "where" for other in earlier)


def _role(mention: Mention) -> Role:
    if mention.mood in ("claim", "reason"):
        return Role.CLAIM
    # "Where $f'(x) = 2x$" computes a derivative, but "setting $f'(x) = 0$" and "if $f'(x) = 0$" do not.
    is_described = mention.mood == "weak" or mention.cue in ("for", "write", "writing", "let", "consider", "define")
    if is_described and is_derivative(mention.statement) and not re.search("(let|define)$", mention.lead):
        return Role.CLAIM
    # An identity or a derivation after "write" or "for" is claimed. To assume it would prove it from itself.
    equations = sum(sign.text == "=" for sign in mention.statement.signs)
    last_words = re.split("[,;]", mention.lead)[-1].split()[-5:]
    is_supposed = equations < 2 and _SUPPOSING.search(" ".join([mention.cue, *last_words]))
    if (mention.formula.is_display or equations) and not is_supposed and not looks_like_condition(mention.statement):
        return Role.CLAIM
    return Role.ASSUMPTION if mention.mood in ("order", "choice") or mention.cue == "where" else Role.CONDITION


def _mentions(sentence: Sentence) -> list[Mention]:
    stretches: list[list[str | Formula | Reference]] = [[]]
    for part in sentence.parts:
        if isinstance(part, Formula):
            stretches.append([])
        else:
            stretches[-1].append(part)
    formulas = [part for part in sentence.parts if isinstance(part, Formula)]
    words = [_TWO_WORDS.sub(_as_one_word, words_of(stretch)) for stretch in stretches]
    for index, formula in enumerate(formulas, 1):
        # "Choose $x$ so that" asks for what follows, and "let $x = 2$, so that" claims it.
        if not has(formula.statement.signs, ("=", ":=")) and _CHOOSES.search(words[index - 1]):
            words[index] = _SO_THAT.sub(r"\1such that", words[index])
    for index, (before, formula) in enumerate(pairwise(formulas), 1):
        if range_ := _range_after(before.statement, words[index], formula.statement):
            words[index], formulas[index] = "for", formula._replace(statement=range_)
    return [Mention(formula, words[index], words[index + 1]) for index, formula in enumerate(formulas)]


def _range_after(claim: MathStatement, words: str, after: MathStatement) -> MathStatement | None:
    """The range that follows an inequality in brackets, or as in "on $[0, 1]$" if it has only one letter."""
    if words == "(":
        return after if qualifies(after, claim) else None
    if not _ON_INTERVAL.fullmatch(words) or after.signs or has(claim.signs, ("=", ":=")):
        return None
    letters = {token.text for token in walk(claim.tokens) if not token.inner and mentions([token]) - {"e"}}
    if len(letters) != 1 or not has(after.tokens, "([") or mentions(after.tokens):
        return None
    sign = after.tokens[0].said(r"\in")
    return as_chain(MathStatement([sign.said(*letters), sign, *after.tokens]))


def _as_one_word(words: re.Match[str]) -> str:
    return "non" if words[0] == "non " else "iff"


def _mood(lead: str, mood: str, cue: str) -> tuple[str, str, str | None]:
    """The mood after these words, its cue, and the words after the last cue if there was one."""
    distance = None
    for match in _CUE.finditer(f"{lead} $"):
        kind, word = match.lastgroup or "", match[0]
        is_near = not re.search("[,;:]", lead[len(lead) - len(lead if distance is None else distance) : match.start()])
        describes = _DESCRIPTIVE.fullmatch(word) and "we" not in lead[: match.start()].split()[-2:]
        is_inside = mood in ("choice", "strong", "exists") and is_near and cue not in ("for", "given")
        if describes and (mood == "order" or is_inside):
            distance = lead[match.end() :]
            continue
        mood, cue = _after_cue(kind, word, mood, cue, before=lead[: match.start()])
        distance = lead[match.end() :]
    return mood, cue, distance


def _after_cue(kind: str, word: str, mood: str, cue: str, before: str) -> tuple[str, str]:
    """The mood and its cue after a cue word of this kind. An order or an existence goes on through most conditions."""
    if word in ("assuming", "supposing"):
        return kind, "if"
    if kind in ("weak", "strong") and mood in _GOVERNING and word not in _GOVERNING[mood]:
        return mood, cue if word != "such that" or mood == "order" else word
    if kind == "exists" and mood == "order":
        return mood, cue
    if kind == "weak" and word in ("any", "every", "each", "all"):
        return "strong", "for"
    if word in ("such that", "satisfying") and mood == "choice":
        return "order", cue
    if word == "so" and mood == "order" and re.search(r"(enough|small|large) $", before):
        return mood, cue
    return kind, word


def _breaks_off(mood: str, distance: str | None, found: list[Mention], index: int) -> bool:
    """Whether a formula starts the main clause with no word to say so, as in "For $x > 0$, $\\log x < x$"."""
    mention = found[index]
    if not mention.statement.signs:
        return False
    if mood != "order" and _is_parallel(found, index):
        return True
    if mood == "exists":
        return mention.formula.is_display or not looks_like_condition(mention.statement) or "that" in mention.lead
    if mood == "order":
        return ";" in distance if distance is not None else _breaks_off_order(found, index)
    if distance is not None and not _has_pause(distance):
        return _breaks_off_near_cue(mention, mood, distance)
    if any(re.search(r"\bthen\b", other.trail) for other in found[index:]) and found[index - 1].cue == "if":
        return False
    is_unbroken = distance is None and bool(mention.lead) and not _has_pause(mention.lead)
    return _breaks_off_in_words(found, index) if is_unbroken else _breaks_off_after_pause(found, index)


def _is_parallel(found: list[Mention], index: int) -> bool:
    """Whether it is the second claim in "$R \\le x$ for $x < 1$, and $R \\le 2x$ for $x > 2$"."""
    mention, claims = found[index], [other for other in found[:index] if other.is_claim]
    if not claims or mention.lead.strip(",; ") not in ("", "and", "while", "whereas", "but"):
        return False
    has_own_condition = all(re.match(r"(, )?(for|if|when|otherwise)\b", each.trail) for each in (claims[-1], mention))
    return has_own_condition and found[index - 1] is not claims[-1]


def _has_pause(words: str) -> bool:
    return bool(re.search("[,;:]", words)) and not words.rstrip().endswith("and")


def _breaks_off_order(found: list[Mention], index: int) -> bool:
    """Whether a formula with no cue of its own ends what "let" or "assume" began."""
    mention = found[index]
    if ";" in mention.lead:
        return True
    if looks_like_condition(mention.statement):
        return False
    is_supposed = index and _SUPPOSING.match(found[index - 1].cue) and ":" not in mention.lead
    return (mention.formula.is_display and not mention.lead) or (_has_pause(mention.lead) and not is_supposed)


def _breaks_off_near_cue(mention: Mention, mood: str, distance: str) -> bool:
    is_adjacent = len(distance.split()) <= (1 if mention.formula.is_display else 4)
    if mood == "strong" and is_adjacent:
        return False
    is_set_apart = mention.formula.is_display and not is_adjacent and mood != "choice"
    return is_set_apart or not looks_like_condition(mention.statement)


def _breaks_off_in_words(found: list[Mention], index: int) -> bool:
    follows_claim = any(other.is_claim for other in found[:index])
    mention = found[index]
    if not looks_like_condition(mention.statement):
        return follows_claim or not _leads_on(found[index:])
    # A sentence that has claimed nothing so far ends with its claim, whatever its verb.
    is_last = bool(re.fullmatch(r"|(, )?(where|with probability)\b.*", mention.trail))
    return is_last and not follows_claim and bool(_VERB_FIRST.match(mention.lead))


def _breaks_off_after_pause(found: list[Mention], index: int) -> bool:
    mention = found[index]
    if not looks_like_condition(mention.statement):
        return True
    follows_claim = any(other.is_claim for other in found[:index])
    closes_list = index and found[index - 1].lead.startswith(("and", ", and")) and mention.lead == ","
    if closes_list and not follows_claim and all(other.trail in ("", ",", ", and") for other in found[index:]):
        return True
    if mention.formula.is_display and not has(mention.statement.signs, (":=",)):
        return not (follows_claim and found[index - 1].formula.is_display)
    return not (follows_claim or _leads_on(found[index:]) or "case" in mention.lead)


def _leads_on(rest: list[Mention]) -> bool:
    """Whether the main clause is still to come after the list that starts with this formula."""
    for mention, following in zip(rest, [*rest[1:], None], strict=True):
        if following and re.fullmatch(r"(, )?and( (?!so|thus|hence|then|therefore)\w+){0,3}", mention.trail):
            continue
        if not mention.trail:
            return following is not None and following.formula.is_display
        return bool(_MAIN_CLAUSE.match(mention.trail))
    return False
