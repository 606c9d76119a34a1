"""The templates and static files that the report and the local pages share."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from express_eqa import __version__
from express_eqa.base.dotted import flatten
from express_eqa.benchmarks.registry import task_of
from express_eqa.web.outcomes import OUTCOMES

STATIC = Path(__file__).with_name("static")

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(version=__version__, OUTCOMES=OUTCOMES, flatten=flatten, task_of=task_of)
_templates.filters["json"] = partial(json.dumps, ensure_ascii=False)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render_page(template: str, **values: Any) -> str:
    """Every value is escaped, so that what a dataset or a model wrote is shown as text."""
    return _templates.get_template(template).render(values)
