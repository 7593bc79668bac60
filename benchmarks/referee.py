"""Reads a proof as a referee would, and tries each formula in it with mpmath, on the range that its words give.

It knows only the document: no certificate, and none of the kernel's derivatives. It is not rigorous.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from random import Random

import mpmath as mp

from benchmarks.oracle import OutOfReach, Undefined, value
from theorycheck.reports.proofs.document import Document, Phrase, all_trees
from theorycheck.reports.proofs.glossary import meanings
from theorycheck.syntax.claim import TENDS, Claim, Relation
from theorycheck.syntax.expr import Expr, infinity, var
from theorycheck.syntax.traversal import applications, replace_parts, subtrees

_DIGITS, _TIE, _POINTS, _TRIES = 80, 1e-45, 8, 150
_STEPS = tuple(map(Fraction, ("0", "0", "0", "1/1000", "1/20", "1/7", "2/5", "9/10", "2", "7")))
_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
# After these words come the hypotheses of the formula before them.
_OPENERS = (" for ", " whenever ", " when also ")
_UNCHECKED = ("We use that", "only points where ", "Put ")


def _real(number):
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else number


class Referee:
    """`faults` lists what is wrong, and `checks` counts the formulas that were tried at some point."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.random = claim, Random(0)
        self.functions: dict[str, tuple[str, Expr]] = {}
        self.faults: list[str] = []
        self.checks = 0
        self._ranges: list[list[Relation]] = []

    def read(self, document: Document) -> None:
        """Each paragraph, under the hypotheses of the cases that it lies in."""
        scopes = [list(self.claim.given)]
        with mp.workdps(_DIGITS):
            has_glossary = any(meanings(all_trees(document))) or any(meanings(self.claim.trees))
            for depth, heading, sentences in document[has_glossary:]:
                scopes = scopes[:depth] + [list(scopes[depth - 1])] if heading else scopes[: depth + 1]
                if heading and heading[0].startswith("Case"):
                    scopes[-1] += [part for part in heading if isinstance(part, Relation)]
                elif heading:
                    self._sentence(heading, scopes[-1])
                for sentence in sentences:
                    self._sentence(sentence, scopes[-1])

    def _sentence(self, sentence: Phrase, scope: list[Relation]) -> None:
        words = "".join(part if isinstance(part, str) else "$" for part in sentence)
        if words.startswith("Thus"):
            self._shape(sentence[1], words, scope)
            return
        self._ranges, where = [], []
        statements = [each for each in _statements(sentence) if not self._defines(each[1], each[0])]
        for before, relation, opener, listed in statements:
            if before.endswith(("assume that ", "Put ")):
                scope.append(relation)
            elif before.endswith(_UNCHECKED) or words.startswith(_UNCHECKED):
                continue
            elif relation.is_limit:
                self._limit(relation, listed[0], scope)
            elif opener == " for " and not sentence[0].startswith(("Fact", "Proof of")):
                self._ranges.append(where := listed)
                self._try(relation, scope, where)
            else:
                if opener and "verifies" not in words:
                    scope[:] = [*scope, *listed] if opener == " when also " else listed
                for ranges in self._ranges if before.endswith("since ") and self._ranges else [where]:
                    self._try(relation, listed if opener == " whenever " else scope, ranges)
            self._ranges += [[]] if re.search(r" for all \$", words) and not self._ranges else []

    def _defines(self, relation: Relation, before: str) -> bool:
        first = relation.sides[0]
        is_new = first.op.endswith("()") and "'" not in first.op and first.args[0].op == "var"
        if is_new and relation.symbols[0] == "==" and re.search(r"(?i)(let|where|logarithms,|squares,|If) $", before):
            self.functions[first.op[:-2]] = first.args[0].name, relation.sides[1]
            return len(relation.sides) == 2
        return False

    def _value(self, tree: Expr, point):
        table, place = {}, dict(point)
        for part in applications(tree):
            stem = part.op[:-2].rstrip("'")
            table[part] = var(f"value{len(table)}")
            place[table[part].name] = self._derivative(stem, part.op.count("'"), value(part.args[0], point), point)
        return _real(value(replace_parts(tree, table), place))

    def _derivative(self, stem: str, order: int, at, point):
        name, formula = self.functions[stem]
        middle = self._value(formula, {**point, name: at})
        for direction in (0, 1, -1) if order else ():
            with suppress(Undefined):
                return mp.diff(
                    lambda x: self._value(formula, {**point, name: x}), _real(at), order, direction=direction
                )
        return middle

    def _holds(self, relation: Relation, point) -> bool:
        sides = [self._value(side, point) for side in relation.sides]
        gaps = (
            0 if mp.isfinite(a - b) and abs(a - b) <= _TIE * (1 + abs(a)) else mp.sign(a - b)
            for a, b in pairwise(sides)
        )
        return all(gap in _SIGNS[symbol] for gap, symbol in zip(gaps, relation.symbols, strict=True))

    def _meets(self, relations: list[Relation], point) -> bool:
        try:
            return all(self._holds(relation, point) for relation in relations)
        except (Undefined, OutOfReach):
            return False

    def _draw(self, name: str, relations: list[Relation], point):
        """At or near a side of one of the relations."""
        marks = [Fraction(0), Fraction(1)]
        for side in (side for each in relations if name in each.free for side in each.sides if side.is_scalar):
            with suppress(Undefined, OutOfReach):
                marks += [value(side, point)] * 2 if side.free <= point.keys() - {name} and not infinity(side) else []
        mark, step = self.random.choice(marks), self.random.choice(_STEPS) * self.random.choice((1, -1))
        drawn = mark + (step if isinstance(mark, Fraction) else _real(step))
        return Fraction(int(drawn)) if name in self.claim.integers and self.random.random() < 0.5 else drawn

    def _points(self, names: frozenset[str], scope: list[Relation], ranges: list[Relation]) -> Iterator[dict]:
        """Points of the scope, with the variable of each range drawn anew from that range."""
        names = names.union(*(r.free for r in (*scope, *ranges)), *(f.free for _, f in self.functions.values()))
        whole, found = self.claim.integers & names, 0
        for _ in range(_TRIES):
            point: dict = {}
            for name in self.random.sample(sorted(names), len(names)):
                point[name] = self._draw(name, scope, point)
            if self._meets(scope, point) and all(point[name] % 1 == 0 for name in whole):
                for relation in ranges:
                    name = relation.sides[len(relation.sides) > 2].name
                    point[name] = self._draw(name, [relation], point)
                if self._meets(ranges, point) and (found := found + 1) <= _POINTS:
                    yield point
            if found >= _POINTS:
                return

    def _try(self, relation: Relation, scope: list[Relation], ranges: list[Relation]) -> None:
        """An identity need not have a value at the ends of the range, but an inequality with a range must."""
        is_tried = False
        for point in self._points(relation.free, scope, ranges):
            try:
                is_right = self._holds(relation, point)
            except OutOfReach:
                continue
            except Undefined:
                is_right = not ranges and bool(relation.free)
            is_tried = True
            if not is_right:
                self.faults.append(f"{relation} fails at {point}")
                break
        self.checks += is_tried

    def _limit(self, relation: Relation, approach: Relation, scope: list[Relation]) -> None:
        (tree, end), (x, anchor) = relation.sides, approach.sides
        for point in list(self._points(relation.free | approach.free, scope, []))[:2]:
            with mp.workdps(5 * _DIGITS), suppress(OutOfReach):
                far = mp.mpf(10) ** (60 if all(p.op not in ("exp", "Phi") for p in _parts(self.functions)) else 3)
                near = far * infinity(anchor) if infinity(anchor) else TENDS[approach.symbols[0]] / mp.mpf(10) ** 60
                seen = self._value(
                    tree, {**point, x.name: near + (0 if infinity(anchor) else self._value(anchor, point))}
                )
                is_right = seen * infinity(end) > 4 if infinity(end) else abs(seen - self._value(end, point)) < 0.01
                self.checks += 1
                self.faults += [] if is_right else [f"{relation} as {approach} is {mp.nstr(seen)} at {point}"]

    def _shape(self, function: Expr, words: str, scope: list[Relation]) -> None:
        """That it rises, falls or bends as it is said to, on the ranges of the sentence before."""
        shapes, stem = re.findall("increasing|decreasing|convex|concave", words), function.op[:-2]
        name = self.functions[stem.rstrip("'")][0]
        for shape, ranges in zip(shapes * len(self._ranges) if len(shapes) == 1 else shapes, self._ranges, strict=True):
            order = stem.count("'") + (2 if shape.startswith("con") else 1)
            for point in self._points(frozenset([name]), scope, ranges):
                with suppress(OutOfReach):
                    rate = self._derivative(stem.rstrip("'"), order, point[name], point)
                    if rate * (1 if shape in ("increasing", "convex") else -1) < -_TIE:
                        self.faults.append(f"{stem} is not {shape} at {point}")
            self.checks += 1


def _parts(functions: dict[str, tuple[str, Expr]]) -> Iterator[Expr]:
    return (part for _, formula in functions.values() for part in subtrees(formula))


def _statements(sentence: Phrase) -> Iterator[tuple[str, Relation, str, list[Relation]]]:
    """Each relation that the sentence states, with the words before it and the hypotheses that are listed after it."""
    rest, before = list(sentence), ""
    while rest:
        part = rest.pop(0)
        if not isinstance(part, Relation):
            before = before + part if isinstance(part, str) else ""
            continue
        opener, listed = rest[0] if rest and rest[0] in (*_OPENERS, " as ") else "", []
        joints = () if opener == " as " else (", ", " and ")
        while opener and rest[1:] and isinstance(rest[1], Relation) and (not listed or rest[0] in joints):
            if listed and rest[2:] and str(rest[2]).startswith(" for "):
                break
            listed.append(rest[1])
            del rest[:2]
        yield before, part, opener, listed
        before = ""


def faults_of(claim: Claim, document: Document) -> tuple[list[str], int]:
    """What is wrong in the proof of a claim about real variables, and how many formulas were tried."""
    referee = Referee(claim)
    referee.read(document)
    return referee.faults, referee.checks
