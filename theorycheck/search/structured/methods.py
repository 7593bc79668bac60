"""What the search tries on a comparison, in order. A method proposes moves; it decides nothing."""

from theorycheck.search.structured import (
    cases,
    closing,
    comparing,
    extremes,
    forms,
    grounding,
    instances,
    named,
    nesting,
    products,
    ranges,
    recasting,
    showing,
    sizes,
    tangents,
    values,
)
from theorycheck.search.structured.vectors import averages, integrable, jensen, terms
from theorycheck.search.structured.vectors import deciding as vectors
from theorycheck.search.structured.work import Method, Methods

GROUNDING: list[Method] = [
    instances.instances,
    grounding.domains,
    grounding.variances,
    grounding.indicators,
    grounding.equal_arguments,
    terms.lengths,
]

_NORMALISING: list[Method] = [forms.normalise, averages.normalise, ranges.align, *GROUNDING, closing.linearly]
_QUICK: list[Method] = [
    *GROUNDING,
    closing.linearly,
    cases.on_indicators,
    vectors.by_squares,
    tangents.termwise,
    comparing.signs,
    extremes.product_signs,
    closing.fully,
    vectors.by_bounds,
    closing.absurdly,
    cases.on_alternatives,
]
_BROAD: list[Method] = [
    *_NORMALISING,
    extremes.terms_below_sums,
    *GROUNDING,
    closing.linearly,
    closing.fully,
    cases.on_indicators,
    vectors.by_squares,
    tangents.termwise,
    showing.apart(named.inequalities, *_NORMALISING, comparing.signs, closing.fully, comparing.order, closing.fully),
    products.cauchy_schwarz,
    jensen.inwards,
    ranges.plain_induction,
    vectors.only(
        showing.apart(
            jensen.averaged_facts,
            *_NORMALISING,
            vectors.by_squares,
            tangents.termwise,
            comparing.summed,
            *_NORMALISING,
            comparing.signs,
            vectors.by_squares,
            closing.fully,
        )
    ),
    showing.apart(
        comparing.summed,
        *_NORMALISING,
        comparing.signs,
        closing.fully,
        closing.explicitly,
        tangents.termwise_in_forms,
        recasting.lifted,
    ),
    comparing.signs,
    comparing.parts,
    comparing.order,
    extremes.product_order,
    closing.fully,
    tangents.termwise_in_forms,
    recasting.lifted,
    recasting.monotonely,
    extremes.bounded_extremes,
    showing.apart(ranges.partition, *_NORMALISING, comparing.parts, comparing.signs, closing.fully),
    cases.both_ways,
    ranges.induction,
    cases.on_alternatives,
]
_THOROUGH: list[Method] = [
    products.cauchy_schwarz,
    cases.on_degeneracy,
    showing.apart(named.second_moments, *_NORMALISING, comparing.signs, closing.fully),
    *_BROAD,
    cases.on_emptiness,
]

METHODS = Methods(
    show=showing.show,
    show_value=values.show_value,
    by_effort=[_QUICK, _BROAD, _THOROUGH],
    grounding=GROUNDING,
    rewrites=[
        grounding.variance,
        forms.unrolled,
        averages.plain_form,
        forms.expanded,
        nesting.mean_of_sum,
        nesting.picked,
        nesting.reordered,
        nesting.absorbed,
        extremes.as_exponential,
    ],
    existence=[integrable.by_lengths, sizes.by_domination],
)
