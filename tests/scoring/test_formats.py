import csv
import io

import pytest

from express_eqa.scoring.formats import Number, Table, render


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_csv_text_cannot_become_a_formula_and_numbers_stay_numbers(text):
    table = Table([{"Agent": text, "C": Number(-2.5, 1, (-4, 1))}])
    (row,) = csv.DictReader(io.StringIO(render([table], "csv")))
    assert row["Agent"].startswith("'")
    assert [float(row[name]) for name in ("C", "C low", "C high")] == [-2.5, -4, 1]


def test_markup_in_a_name_stays_text():
    table = Table([{"Agent": "<b>a|b\n\\input{x}_%"}])
    assert render([table], "markdown").splitlines()[2] == r"| \<b\>a\|b \\input{x}\_% |"
    assert r"\textbackslash{}input\{x\}\_\%" in render([table], "latex")
    assert "\x1b" not in render([Table([{"Agent": "\x1b[2J"}])], "text")


def test_an_absent_figure_is_not_a_zero_and_an_empty_column_goes():
    table = Table([{"C": None, "d_T": None, "C*": Number(1)}, {"C": Number(0), "d_T": None, "C*": Number(2)}])
    assert render([table], "csv").splitlines() == ["C,C*", ",1", "0,2"]
    assert render([table], "text").splitlines() == ["C  C*", "-   1", "0   2"]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("$x^2$ for $5", r"\$x\^2\$ for \$5"),
        ("http://a.b @me :smile:", r"http\://a.b \@me \:smile:"),
        ("openai:gpt-4o", "openai:gpt-4o"),
    ],
)
def test_nothing_in_a_markdown_cell_is_live(text, written):
    assert render([Table([{"Type": text}])], "markdown").splitlines()[2] == f"| {written} |"


def test_a_markdown_note_stays_a_paragraph():
    notes = render([Table([{"C": Number(1)}], ["# a", "- b", "12. c", "3 of 4"])], "markdown").split("\n\n")[
        1:
    ]
    assert notes == [r"\# a", r"\- b", r"12\. c", "3 of 4"]
