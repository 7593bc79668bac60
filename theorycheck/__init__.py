"""Proves, refutes and sharpens the inequalities and constants in learning-theory papers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from theorycheck.api import Answer as Answer
    from theorycheck.api import Constant as Constant
    from theorycheck.api import Value as Value
    from theorycheck.api import best_constant as best_constant
    from theorycheck.api import check as check
    from theorycheck.api import evaluate as evaluate
    from theorycheck.api import parse as parse
    from theorycheck.api import prove as prove
    from theorycheck.api import prove_all as prove_all
    from theorycheck.errors import InputError as InputError
    from theorycheck.experiments import Tightness as Tightness
    from theorycheck.experiments import check_bound as check_bound
    from theorycheck.kernel.numerics.reals import Undefined as Undefined
    from theorycheck.notation.sympy_in import from_sympy as from_sympy
    from theorycheck.notation.sympy_out import to_sympy as to_sympy
    from theorycheck.notebook import load_paper as load_paper
    from theorycheck.rechecking import NoProof as NoProof
    from theorycheck.refereeing import DraftReport as DraftReport
    from theorycheck.refereeing import Finding as Finding
    from theorycheck.refereeing import audit_draft as audit_draft

__version__ = "0.1.0"

# Each name is imported on first use, so that the command line and the pytest plugin start quickly.
_HOMES = {
    **dict.fromkeys(("Answer", "Constant", "Value"), "api"),
    **dict.fromkeys(("best_constant", "check", "evaluate", "parse", "prove", "prove_all"), "api"),
    **dict.fromkeys(("DraftReport", "Finding", "audit_draft"), "refereeing"),
    **dict.fromkeys(("Tightness", "check_bound"), "experiments"),
    "InputError": "errors",
    "NoProof": "rechecking",
    "Undefined": "kernel.numerics.reals",
    "from_sympy": "notation.sympy_in",
    "to_sympy": "notation.sympy_out",
    "load_paper": "notebook",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'theorycheck' has no attribute {name!r}")
    return getattr(import_module(f"theorycheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
