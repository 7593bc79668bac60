"""What the words around a formula make of it: something assumed, a condition on its neighbours, or a claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from theorycheck.drafts.document import Formula, Reference, Sentence, words_of
from theorycheck.drafts.formula_forms import is_derivative, is_range, looks_like_condition
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import has, spell
from theorycheck.notation.vocabulary import defined_name


class Role(Enum):
    """An assumption lasts to the end of its environment, and a condition holds for the claims that it qualifies."""

    ASSUMPTION = auto()
    CONDITION = auto()
    CLAIM = auto()


# The cue of a choice that is made under an "if".
IN_BRANCH = "branch"
_ORDERS = "let|fix|assume[sd]?|suppose|consider|take|choose|pick|select|set|put|defined?|write|denote|abbreviate"
_CUE = re.compile(
    rf"\b(?:(?P<order>(?<!the )(?<!a )(?:{_ORDERS})|throughout|wlog|w l o g|generality|restrict|introduce)"
    r"|(?P<choice>(?:lett|fix|tak|choos|pick|sett|putt|defin|writ|denot|substitut|select)ing"
    r"|substitute|substitution|choice|chosen)"
    r"|(?P<reason>since|because|us(?:e[sd]?|ing)|recall(?:ing)?|due to|thanks to|(?:by|from) the|fact"
    r"|(?:together|along|combin\w+(?: \S+){0,3}) with|inequality|(?:as|by|from)(?= \$))"
    r"|(?P<exists>there (?:exists?|is|are)|for some)"
    r"|(?P<strong>(?<!only )if|assuming|supposing|when|whenever|provided|(?:as|so) (?:long|soon) as|once"
    r"|(?<!this )(?<!that )(?<!either )(?<!which )(?<!each )(?<!any )(?<!every )case"
    r"|(?<!solving )for|given(?! by)|such that|s t|satisfying|subject to|regime|range|region|(?:on|under) the event)"
    r"|(?P<weak>where|with(?! (?:high )?probability)|at(?! most| least)|on|over|under"
    r"|(?:any|every|each|all)(?! cases?))"
    r"|(?P<claim>then|ha(?:ve|s)|gets?|obtain\w*|giv(?:es?|ing)|yield\w*|impl(?:y|ies|ying)|hence|thus|therefore"
    r"|so|follows?|shows?|conclude|deduce|holds?|note|notice|observe|know|see|find|becomes?|reads?|prove[sn]?|claim"
    r"|check|verify|consequently|moreover|furthermore|ensur\w+|guarantee\w*|leads?|means|satisf(?:ies|y)|i e|that is"
    r"|at most|at least|bounded|equals?|is|are|iff|given by))\b"
)
# These words also describe what is being assumed: "let X be a variable that has ...".
_DESCRIPTIVE = re.compile(
    r"ha(ve|s)|satisf(ies|y)|holds?|is|are|at most|at least|bounded|equals?|that is|i e|fact|given by"
)
# Words before and after a relation that name it without saying that it holds.
_NAMED_BEFORE = re.compile(
    r"\b(iff|only if|(?<!claim is )(?<!inequality is )(?<!bound is )equivalent(ly ,|ly)?|unless|whether|either|or"
    r"|(we|us) (\w+ )?(need|require|want|would like)(?! to (show|prove|check|verify))|requires?|conjecture|equating"
    r"|solves?|solving(?! for)|(solutions?|roots?) (of|to)|not|cannot|violat\w+|contradict\w+|(probability|event) that"
    r"|(never|not) have|never|(false|impossible|wrong) that|(hope|wish|guess) that|tests|starting from"
    r"|(compare|contrast) (this |it )?(with|to)"
    r"|convention|(suffices|enough) (that|to have)|the (equation|condition|constraint)(?! #| number))"
    r"( (?!gives|yields|have|get|obtain|since|because|so|hence|thus|then|find|shows?|but|estimate|inequality|bound|fact"
    r"|following)[\w#]+){0,3}( :)?$"
)
_NAMED_AFTER = re.compile(
    r"(, )?(which )?(iff|or\b|(\w+ )?(if and )?only (if|when)|is (equivalent|false|not|impossible|violated)"
    r"|breaks down|but (this|that|it) (is (false|not|wrong)|fails)|is wrong"
    r"|fails|cannot|(does|need|may) not|(is )?a contradiction|contradict"
    r"|has (\w+ ){0,3}(solutions?|roots?)|exactly when|\(? ?by (convention|continuity)"
    r"|is (an?|the) (\w+ )?(root|solution|zero|(min|max)im\w+|critical|fixed))"
)
# Words before and after one of several alternatives, or before what is denied.
_ALTERNATIVE_BEFORE = re.compile(
    r"\b(either|or( (if|when|for|that))?|nor|neither|not( have)?|except( \w+)?|resp(ectively)?( ,)?"
    r"|(cases|regimes|ranges|possibilities)( :)?)$"
)
_ALTERNATIVE_AFTER = re.compile(
    r"(, )?(or( (if|when|for))?$|(up )?to$|\( resp|fails|is (false|violated)|does not hold)|.*\belsewhere\b"
)
# Words before a condition that is left out, only thought of, or made by somebody else.
_DISOWNED = re.compile(
    r"\b(outside|apart from|other than|beyond|besides|excluding)( \w+){0,3}$"
    r"|\b(not|\w+n t|cannot|never|no longer|no need to|without|could|might|tempt\w+ to|who|they"
    r"|(earlier|previous|prior) \w+) (\w+ )?(assum|suppos|requir|tak|set|choos|fix|let|put)\w*( that)?$"
)
# Words that lead to what is wanted, or to what singles out the members of a set.
_DESCRIBES = re.compile(
    r"(\b(want|would like|need) to (choose|pick|find|take)|(?<!on )(?<!under )\b(the|an?) (event|(set|number) of))"
    r"\b[^,;:]*\b(that|with|which|satisfying|where)$|\bindicator (of|that)$"
)
_IMPLIES = re.compile(r"(would |\w+ly |also |together )?(impl(y|ies)|ensures?|guarantees?|forces?|entails?)\b")
# Words before a relation that is yet to be shown.
_GOAL = re.compile(r"\b(show|prove|verify|check|establish|claim|showing|proving)( that)?( :)?$")
_MAIN_CLAUSE = re.compile(
    r"[,:](?! (where|and|so|which|since|because|as|with|for|if|but|hence|while|by)\b)"
    r"|(\w+ ){0,2}(we|one|it|there|then|the)\b"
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
    def is_goal(self) -> bool:
        """Whether the text announces that it will show it."""
        return bool(_GOAL.search(self.lead))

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
        mention.is_asserted = _is_asserted(mention, found[index - 1] if index else None)
    _mark_branches(found)
    _mark_antecedents(found)
    return found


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


def _is_asserted(mention: Mention, before: Mention | None) -> bool:
    lead = mention.lead.removesuffix(" (").replace("convention ,", "convention")
    if mention.role is not Role.CLAIM:
        if before and before.statement.signs and mention.continues_list and not before.is_asserted:
            return False
        words = f"{before.lead} $ {lead}" if before and not before.statement.signs else lead
        is_alternative = _ALTERNATIVE_BEFORE.search(lead) or _ALTERNATIVE_AFTER.match(mention.trail)
        return not (is_alternative or _DESCRIBES.search(words) or _DISOWNED.search(lead))
    if mention.is_derivation and "convention" not in mention.lead:
        return True
    if _NAMED_AFTER.match(mention.trail):
        return False
    if before and (mention.continues_list or mention.lead in ("i e", ", i e ,", ", that is ,")):
        return before.is_asserted
    return not _NAMED_BEFORE.search(lead)


def _mark_branches(found: list[Mention]) -> None:
    """A choice made in one branch ("if $a > 1$, take $b = 1/a$") is a condition, and so is none of several values."""
    in_branch = bool(found and re.match(r"(\w+ ,? ?)?(if|when|otherwise)\b", found[0].lead))
    for mention in found:
        in_branch |= mention.is_supposed and mention.cue != "case"
        if in_branch and mention.role is Role.ASSUMPTION and mention.cue != "where":
            mention.role, mention.cue = Role.CONDITION, IN_BRANCH
    for before, mention in pairwise(found):
        if mention.continues_list and not mention.is_claim and _give_two_values(before, mention):
            before.is_asserted = mention.is_asserted = False


def _give_two_values(first: Mention, second: Mention) -> bool:
    are_equations = all(spell(mention.statement.signs) == "=" for mention in (first, second))
    return are_equations and spell(first.statement.sides[0]) == spell(second.statement.sides[0])


def _mark_antecedents(found: list[Mention]) -> None:
    """In "$A$ and $B$ imply $C$" neither $A$ nor $B$ is claimed, unless it follows from what came before."""
    for mention, after in reversed(list(pairwise(found))):
        is_listed = after.is_antecedent and after.continues_list
        if mention.is_claim and not mention.is_derivation and (is_listed or _IMPLIES.match(mention.trail)):
            mention.is_antecedent = True
            mention.is_asserted &= bool(_IMPLIES.match(mention.lead))


def _mentions(sentence: Sentence) -> list[Mention]:
    stretches: list[list[str | Formula | Reference]] = [[]]
    for part in sentence.parts:
        if isinstance(part, Formula):
            stretches.append([])
        else:
            stretches[-1].append(part)
    formulas = [part for part in sentence.parts if isinstance(part, Formula)]
    words = [re.sub("if (, )?and only if", "iff", words_of(stretch)) for stretch in stretches]
    return [Mention(formula, words[index], words[index + 1]) for index, formula in enumerate(formulas)]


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
    return not looks_like_condition(found[index].statement) and (follows_claim or not _leads_on(found[index:]))


def _breaks_off_after_pause(found: list[Mention], index: int) -> bool:
    mention = found[index]
    if not looks_like_condition(mention.statement):
        return True
    follows_claim = any(other.is_claim for other in found[:index])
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
