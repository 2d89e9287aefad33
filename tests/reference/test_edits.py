"""The search for a one-edit repair tries only valid code, and leaves the answer as it was."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from lrcheck.hints.edits import ADVICE, variants

EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y", "total", "2", "x[0]", "len(x)", "y.mean()"]),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "/", "**", "@", "^", "//"]),
            inner,
        ),
        st.builds("{}({})".format, st.sampled_from(["np.sum", "abs", "-", "np.sqrt"]), inner),
    ),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(EXPRESSIONS, EXPRESSIONS)
def test_every_variant_compiles_and_the_original_is_kept(inside, result):
    source = f"def f(x, y):\n total = 0\n for v in x:\n  total += {inside}\n return {result}"
    [function] = ast.parse(source).body
    before, found = ast.dump(function), list(variants(function))
    assert ast.dump(function) == before
    assert len(found) > 5
    for kind, line, edited in found:
        assert (kind in ADVICE, 2 <= line <= 5) == (True, True)
        compile(edited, "edited", "exec")
