import pytest


@pytest.fixture
def argued(judged):
    """The findings on the steps of a proof, whose statement has these hypotheses."""

    def findings(hypotheses, proof, before=""):
        text = rf"{before} \begin{{lemma}}{hypotheses} The bound holds.\end{{lemma}}" + "\n"
        return judged(text + rf"\begin{{proof}}{proof}\end{{proof}}").findings

    return findings
