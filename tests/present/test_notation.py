import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supergat.present import notation


@pytest.mark.parametrize(
    ("medium", "expected"),
    [
        (notation.html, "&lt;b&gt; λ<sub>E</sub> $1"),
        (notation.plotly, "&lt;b&gt; λ<sub>E</sub> $1"),
        (notation.markdown, r"\<b\> $\lambda_E$ \$1"),
        (notation.matplotlib, r"<b> $\lambda_E$ \$1"),
        (notation.latex, r"\textless{}b\textgreater{} $\lambda_E$ \$1"),
        (notation.unicode, "<b> λᴇ $1"),
    ],
)
def test_symbols_get_subscripts_and_the_rest_stays_text(medium, expected):
    assert medium("<b> λ_E $1") == expected


@pytest.mark.parametrize("words", ["step_e", "p_e2", "p_e.csv", "a/f_e", notation.Verbatim("p_e")])
def test_names_that_only_contain_a_symbol_are_left_alone(words):
    assert notation.html(words) == words


@given(st.lists(st.sampled_from([*"<>&;/ _\\$a", "λ_2", "L_V", "<sub>", "&amp;"])).map("".join))
def test_html_loses_nothing_and_adds_only_subscripts(words):
    plain = re.sub(r"<sub>(\w)</sub>", r"_\1", notation.html(words))
    assert "<" not in plain and html.unescape(plain) == words
