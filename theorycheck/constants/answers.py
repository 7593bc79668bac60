"""The one way in for a question about a best constant."""

from theorycheck.constants.best import find_best
from theorycheck.constants.brackets import Bracket
from theorycheck.constants.clock import Clock
from theorycheck.constants.question import Question
from theorycheck.constants.workable import best_formula


def answer(question: Question, digits: int, seconds: float) -> Bracket:
    """The best value between a proved and a refuted one, or a formula if the question has parameters."""
    if question.parameters:
        return best_formula(question, Clock(seconds))
    return find_best(question, digits, seconds)
