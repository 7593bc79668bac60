"""What a step establishes, and what it takes to use that elsewhere."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from theorycheck.audit.localities import Locality
from theorycheck.audit.model import Use
from theorycheck.audit.scope import Scope
from theorycheck.audit.terms import is_asymptotic, is_integer, is_property, is_whole, variables
from theorycheck.errors import InputError
from theorycheck.places import suggestion
from theorycheck.syntax.claim import SIGNS, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, infinity, node, product, var
from theorycheck.syntax.operators import CALL, INDEX, ITSELF, Trait, is_unknown, operator, unknown_name
from theorycheck.syntax.sorts import applied, function_of, is_application
from theorycheck.syntax.traversal import applications, rebuild, substitute, subtrees


@dataclass(frozen=True)
class Established:
    """`claim` holds wherever `requires` do, with the symbols that `scope` declares as integers being integers.

    `conditions` are those of the requirements that were written beside the claim, which make it one case of several.
    A hidden constant in the claim may depend on the symbols `depends`. One that `has_prose` rests on a cited or argued
    claim. Some requirements may have been met by giving `large` values to helper symbols.
    """

    node: str
    claim: Relation | None
    requires: tuple[Relation, ...]
    conditions: tuple[Relation, ...]
    scope: Scope
    assumes: frozenset[str]
    depends: frozenset[str]
    has_prose: bool = False
    large: Mapping[str, Expr] = field(default_factory=dict)

    @property
    def relations(self) -> list[Relation]:
        """Its requirements and its claim."""
        return [*self.requires, *filter(None, [self.claim])]

    @property
    def free(self) -> frozenset[str]:
        """The symbols that it is about."""
        return self.scope.names(self.relations)


@dataclass(frozen=True)
class Instance:
    """A fact in the symbols of the place that uses it: `claim` holds if the `values` exist and `needs` hold.

    The claim, and the needs on which that bears, are said of the use's `locality`.
    """

    fact: Established
    claim: Relation | None
    needs: tuple[Relation, ...]
    conditions: tuple[Relation, ...]
    values: Mapping[str, Expr]
    depends: frozenset[str]
    locality: Locality = field(default_factory=Locality)

    @property
    def formulas(self) -> list[Expr]:
        """What must have a value. The term of a sequence needs one only where the claim has that term."""
        plain = variables(self.fact.relations)
        has_terms = any(value.op == "Sum" for name, value in self.values.items() if name not in plain)
        sides = self.claim.sides if self.claim and has_terms and not is_asymptotic(self.claim) else ()
        return [*(value for name, value in self.values.items() if name in plain), *filterfalse(infinity, sides)]


def instantiate(fact: Established, use: Use, scope: Scope, present: frozenset[str] = frozenset()) -> Instance:
    """The fact with the use's values put in. `present` are the symbols of the claims that it is used for."""
    _check_names(fact, use)
    values = {name: use.values.get(name) or _namesake(name, use, scope) for name in sorted(fact.free)}
    _check_opaque(fact, use, values, scope)
    _check_model(fact, use, values, scope)
    _check_sorts(fact, use, values, scope)
    return _instance(fact, values | _moved_quantities(fact, use, values, scope, present), fact.requires, scope)


def localised(instance: Instance, use: Use, scope: Scope, known: Iterable[Relation]) -> Instance:
    """The instance in the use's locality. A need that is known, or on which that has no bearing, stays plain."""
    locality, claim = use.locality, instance.claim
    if claim is None or any(is_asymptotic(each) or is_property(each) for each in (claim, *instance.needs)):
        raise use.place.error("'on' and 'each' need a fact with a claim, and without hidden constants, limits or laws")
    if any(map(scope.is_random, locality.granted)) and not is_pointwise(instance.fact):
        raise use.place.error(f"'{use.target}' does not hold outcome by outcome, so it cannot be used on an event")
    needs = unmet(instance.needs, locality.granted)
    local = [need for need in unmet(needs, known) if locality.bears_on(need, scope)]
    needs = [locality.within(need) if need in local else need for need in needs]
    return replace(instance, claim=locality.within(claim), needs=tuple(needs), locality=locality)


def instantiate_partly(fact: Established, use: Use, scope: Scope, present: frozenset[str]) -> Instance:
    """A fact that prose applies. Only its hypotheses about the `present` symbols and those under `with` are needs.

    The prose chooses the values of the other symbols, and so answers for the hypotheses about them.
    """
    _check_names(fact, use)
    fixed = fact.free & (present - use.any_value).union(use.values)
    values = {name: use.values.get(name, var(name)) for name in sorted(fixed)}
    return _instance(fact, values, [need for need in fact.requires if fact.scope.names([need]) <= values.keys()], scope)


def _instance(fact: Established, values: Mapping[str, Expr], requires: Iterable[Relation], scope: Scope) -> Instance:
    unknowns = fact.free - variables(fact.relations)
    terms = {name: value for name, value in values.items() if name in unknowns and value is not var(name)}

    def here(relation: Relation) -> Relation:
        return Relation(tuple(scope.shortened(_put(side, values, terms)) for side in relation.sides), relation.symbols)

    integers = scope.integers(name for value in values.values() for name in value.free)
    whole = [
        values[name]
        for name in sorted(fact.scope.integers(values) & variables(fact.relations))
        if not is_integer(values[name], integers)
    ]
    return Instance(
        fact,
        fact.claim and here(fact.claim),
        (*map(is_whole, whole), *map(here, requires)),
        tuple(here(condition) for condition in fact.conditions if condition.free <= values.keys()),
        values,
        frozenset().union(*(values.get(name, var(name)).free for name in fact.depends)),
    )


def _put(tree: Expr, values: Mapping[str, Expr], terms: Mapping[str, Expr]) -> Expr:
    """The tree at the values, with these terms for its sequences and functions."""
    if not terms:
        return substitute(tree, values)
    # Until the last step the terms' own variables have names that nothing captures or replaces.
    masks = {name: var(f"{name}'") for term in terms.values() for name in term.free}

    def replaced(part: Expr) -> Expr:
        if not is_unknown(part.op) or unknown_name(part.op) not in terms:
            return part
        term = substitute(terms[unknown_name(part.op)], masks)
        if part.op.endswith(INDEX):
            return substitute(term.args[0], {term.args[1].name: part.args[0]})
        return applied(function_of(term), *part.args) if part.args else function_of(term)

    return substitute(rebuild(tree, replaced), {**values, **{mask.name: var(name) for name, mask in masks.items()}})


def unmet(needs: Iterable[Relation], known: Iterable[Relation]) -> list[Relation]:
    """The needs with a comparison that is not, word for word, among those known."""
    facts = {fact for relation in known for fact in _facts(relation)}
    return [need for need in dict.fromkeys(needs) if not facts.issuperset(_facts(need))]


def _facts(relation: Relation) -> Sequence[Fact | Relation]:
    return relation.facts() if set(relation.symbols) <= SIGNS.keys() else [relation]


def allowance(goal: Relation, constants: Iterable[str]) -> Expr | None:
    """For a bound up to a constant, a factor that covers the hidden constants of its facts.

    With it the claim is the same, since its constant may depend on theirs, but now a number will usually do.
    """
    factors = [1 + (var(name) if name[0].isupper() else 1 / var(name)) for name in sorted(constants)]
    return product(factors) if factors and goal.symbols in (("<~",), (">~",)) else None


def allowing(goal: Relation, factor: Expr) -> Relation:
    """The bound, loosened by the factor."""
    left, right = goal.sides
    bound = node("mul", factor, right) if goal.symbols == ("<~",) else node("div", right, factor)
    return Relation((left, bound), goal.symbols)


def _check_names(fact: Established, use: Use) -> None:
    for name in (*use.values, *sorted(use.any_value)):
        if name not in fact.free:
            advice = suggestion(name, fact.free, f"its symbols are {', '.join(sorted(fact.free)) or 'none'}")
            raise use.place.error(f"'{use.target}' has no symbol '{name}'{advice}")


def _namesake(name: str, use: Use, scope: Scope) -> Expr:
    if name in scope.symbols:
        return var(name)
    if name in scope.definitions and not scope.definitions[name].parameters:
        return scope.definitions[name].body
    example = f"{{ use = '{use.target}', with = {{ {name} = '...' }} }}"
    raise use.place.error(
        f"'{use.target}' is about '{name}', which is not declared here; give it a value: {example}. "
        "A cited or argued step may list it under 'lemmas' instead"
    )


def _check_opaque(fact: Established, use: Use, values: Mapping[str, Expr], scope: Scope) -> None:
    """A fact about an opaque quantity is about that quantity, and not about every number."""
    theirs = fact.scope
    for name in sorted(theirs.opaque(values)):
        if values[name].op != "var" or not scope.opaque(values[name].free):
            raise use.place.error(f"'{name}' is opaque in '{use.target}', so only an opaque symbol can stand for it")
    is_renaming = any(values[name] is not var(name) for name in theirs.opaque(values))
    sides = (side for relation in fact.relations for side in relation.sides)
    for name in sorted(
        {unknown_name(part.op) for side in sides for part in applications(side) if theirs.is_quantity(part)}
    ):
        if is_renaming or theirs.symbols[name] != scope.symbols.get(name):
            raise use.place.error(
                f"'{use.target}' gives '{name}' arguments, so its opaque symbols cannot be renamed; "
                "declare them once, in paper.toml"
            )


def _check_model(fact: Established, use: Use, values: Mapping[str, Expr], scope: Scope) -> None:
    """A fact about the model is about that one, at its own parameters."""
    theirs = fact.scope
    own = sorted(theirs.particular(values))
    for name in (*own, *(theirs.parameters if own else ())):
        is_changed = values.get(name, var(name)) is not var(name) or bool(
            use.locality.each and name == use.locality.each.args[1].name
        )
        if is_changed or name not in scope.symbols or theirs.symbols[name].place != scope.symbols[name].place:
            raise use.place.error(
                f"'{use.target}' is about the model, so '{name}' must be the same symbol here; "
                "declare it in paper.toml, and fix its value under 'given'"
            )


def _check_sorts(fact: Established, use: Use, values: Mapping[str, Expr], scope: Scope) -> None:
    """Each value is of the sort of its symbol. A fact with a mean does not hold outcome by outcome."""
    theirs, unknowns = fact.scope.sorts(values), fact.free - variables(fact.relations)
    for name, given in values.items():
        value = _term_of(name, given, fact, use) if name in unknowns and given is not var(name) else given
        if fact.scope.listed("functions", [name]) != scope.listed("functions", [name]) and value is var(name):
            raise use.place.error(f"'{name}' is a function in only one of '{use.target}' and this place")
        ours = scope.sorts(scope.names([Relation((value,), ())]))
        try:
            kind = ours.with_domains(filter(is_application, subtrees(value))).of(value)
        except InputError as error:
            raise use.place.error(str(error)) from None
        if kind is not theirs.of(var(name)) and value is not ZERO:
            raise use.place.error(f"'{name}' is {theirs.of(var(name)).value} in '{use.target}', unlike {value} here")
        if ours.is_random(value) and not theirs.is_random(var(name)) and not _may_be_random(name, fact):
            raise use.place.error(f"'{name}' is not random in '{use.target}', unlike {value} here")


def _may_be_random(name: str, fact: Established) -> bool:
    return is_pointwise(fact) and not any(name in fact.scope.spelt_out(x).free for x in _quantities(fact))


def _term_of(name: str, value: Expr, fact: Established, use: Use) -> Expr:
    """One term of the sequence, or one value of the function, that stands for the fact's."""
    parts = (part for relation in fact.relations for side in relation.sides for part in applications(side))
    shapes = {(part.op.removeprefix(name), len(part.args)) for part in parts if unknown_name(part.op) == name}
    if not fact.scope.integers([name]):
        if shapes == {(INDEX, 1)} and value.op in ("Sum", "All") and value.args[2:] == (ZERO, ZERO):
            return value.args[0]
        if shapes <= {(CALL, 1), (ITSELF, 0)} and is_application(value) and value.args[-1] is ZERO:
            return value
    advice = f"as in '{name}[i]' = 'x[i]^2' or '{name}(x)' = 'g(x)', if it has one argument and is no integer"
    raise use.place.error(f"'{name}' is a sequence or a function in '{use.target}': give it a value {advice}")


def is_pointwise(fact: Established) -> bool:
    """Whether it holds at each outcome by itself, as a fact about numbers does."""
    relations = fact.relations
    parts = (part for relation in relations for side in relation.sides for part in subtrees(side))
    has_mean = any(Trait.AVERAGES in operator(part.op).traits for part in parts)
    return not has_mean and not any(map(is_asymptotic, relations)) and not fact.scope.particular(fact.free)


def _quantities(fact: Established) -> list[Expr]:
    """Its opaque symbols, and their values at other arguments."""
    parts = (part for relation in fact.relations for side in relation.sides for part in applications(side))
    return [*map(var, fact.scope.opaque(fact.free)), *filter(fact.scope.is_quantity, parts)]


def _moved_quantities(
    fact: Established, use: Use, values: Mapping[str, Expr], scope: Scope, present: frozenset[str]
) -> dict[str, Expr]:
    """The opaque symbols whose arguments the use changes and that it does not rename, at the new arguments."""
    theirs = fact.scope
    changed = {name: value for name, value in values.items() if value is not var(name)}
    moved = {}
    for name in sorted(theirs.opaque(values) - changed.keys()):
        symbol, itself = theirs.symbols[name], theirs.spelt_out(var(name))
        causes = sorted(changed.keys() & {*symbol.arguments, *itself.free})
        is_shared = symbol == scope.symbols.get(name)
        # A helper quantity may keep its name for the new value, if nothing here speaks of the old one.
        is_named = name in use.values and not (is_shared and present.intersection([name, *causes]))
        if not causes or is_named:
            continue
        if name in use.values or theirs.opaque(changed) or symbol.depends_on_all or not is_shared:
            raise use.place.error(
                f"'{name}' depends on '{causes[0]}', which changes here; "
                f"say in 'with' which other opaque symbol is the value of '{name}' there"
            )
        moved[name] = scope.shortened(substitute(itself, {key: scope.spelt_out(new) for key, new in changed.items()}))
    return moved
