"""Tables as plain text, Markdown, CSV and LaTeX. Text from a run never turns into markup or a formula."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Format = Literal["text", "markdown", "csv", "latex"]


@dataclass(frozen=True)
class Number:
    value: float
    decimals: int = 0
    interval: tuple[float, float] | None = None
    signed: bool = False
    spread: float | None = None
    """A standard deviation."""

    def __str__(self) -> str:
        style = f"{'+' if self.signed else ''}z.{self.decimals}f"
        ends = f" [{self.interval[0]:{style}}, {self.interval[1]:{style}}]" if self.interval else ""
        spread = "" if self.spread is None else f" ± {self.spread:.{self.decimals}f}"
        return f"{self.value:{style}}{spread}{ends}"


Cell = str | Number | None
"""None is a figure that does not exist."""


@dataclass(frozen=True)
class Table:
    rows: Sequence[dict[str, Cell]]
    """Cells by column heading. A column with nothing in it is left out."""
    notes: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        """A heading that only later rows have goes where they have it."""
        headings: list[str] = []
        for row in self.rows:
            place = 0
            for name in row:
                if name not in headings:
                    headings.insert(place, name)
                place = max(place, headings.index(name) + 1)
        return [name for name in headings if any(row.get(name) is not None for row in self.rows)]

    def is_numeric(self, column: str) -> bool:
        return any(isinstance(row.get(column), Number) for row in self.rows)

    def lines(
        self, escape: Callable[[str], str], absent: str = "-", plus_minus: str = "±"
    ) -> list[list[str]]:
        """The headings, then each row."""

        def text(cell: Cell) -> str:
            if isinstance(cell, str):
                return escape(_one_line(cell))
            return absent if cell is None else str(cell).replace("±", plus_minus)

        columns = self.columns
        return [[*map(text, columns)], *([text(row.get(name)) for name in columns] for row in self.rows)]


def render(tables: Sequence[Table], style: Format) -> str:
    """The tables one after another. CSV joins them into one, and leaves out their notes."""
    if style == "csv":
        return _csv(Table([row for table in tables for row in table.rows]))
    write = {"text": _text, "markdown": _markdown, "latex": _latex}[style]
    return "\n\n".join(write(table) for table in tables if table.rows)


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _text(table: Table) -> str:
    lines = table.lines(str)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [">" if table.is_numeric(name) else "<" for name in table.columns]
    aligned = [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True)
        ).rstrip()
        for line in lines
    ]
    return "\n".join([*aligned, *([""] if table.notes else []), *map(_one_line, table.notes)])


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$^@]|\b_|_\b|:(?=//|[\w+-]+:)", r"\\\g<0>", text)

    heading, *rows = table.lines(escape)
    rule = ["---:" if table.is_numeric(name) else "---" for name in table.columns]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in (heading, rule, *rows))
    # At the start of a line, these would make a heading, a list or a rule.
    notes = (re.sub(r"^(\d*)([#+.)-])", r"\1\\\2", escape(_one_line(note).strip())) for note in table.notes)
    return "\n\n".join([grid, *notes])


_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "†": r"\dag{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"±": r"$\pm$"}
)


def _latex(table: Table) -> str:
    lines = table.lines(lambda text: text.translate(_LATEX), "--", "±".translate(_LATEX))
    heading, *rows = (f"{' & '.join(line)} \\\\" for line in lines)
    sides = "".join("r" if table.is_numeric(name) else "l" for name in table.columns)
    notes = [f"\\par {_one_line(note).translate(_LATEX)}" for note in table.notes]
    grid = [r"\hline", heading, r"\hline", *rows, r"\hline"]
    return "\n".join([f"\\begin{{tabular}}{{{sides}}}", *grid, r"\end{tabular}", *notes])


def csv_rows(rows: Sequence[dict[str, Any]]) -> str:
    """Rows that all have the same keys. Line breaks in their text stay."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for cells in [list(rows[0]), *(row.values() for row in rows)] if rows else []:
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return buffer.getvalue()


def _csv(table: Table) -> str:
    rows = [_spread(row) for row in table.rows]
    columns = Table(rows).columns
    cells = [{_one_line(name): _csv_cell(row.get(name)) for name in columns} for row in rows]
    return csv_rows(cells).replace("\r\n", "\n").removesuffix("\n")


def _spread(row: dict[str, Cell]) -> dict[str, Cell]:
    """The row with each interval's ends and each standard deviation in columns of their own."""
    spread = {}
    for name, cell in row.items():
        spread[name] = cell
        interval = cell.interval if isinstance(cell, Number) else None
        spread[f"{name} low"], spread[f"{name} high"] = map(Number, interval) if interval else (None, None)
        deviation = cell.spread if isinstance(cell, Number) else None
        spread[f"{name} std"] = None if deviation is None else Number(deviation)
    return spread


def _csv_cell(cell: Cell) -> str | float | None:
    if isinstance(cell, Number):
        # Twelve digits drop a float's noise, and leave the one rounding to whoever prints the figure.
        return cell.value if isinstance(cell.value, int) else float(f"{cell.value:.12g}")
    return cell and _one_line(cell)


def _inert(text: str) -> str:
    """Spreadsheets run text that starts like a formula, and some also split cells at a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", text)
