"""A self-contained HTML page, made of sections."""

from collections.abc import Iterable
from html import escape
from typing import Any

from axkit import __version__
from axkit.drawing.pictures import Figure, data_uri
from axkit.errors import InputError
from axkit.files import PathLike, write_text

try:
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup
except ImportError as error:
    raise InputError("a report needs Jinja; install axkit with its report extra") from error

_TEMPLATES = Environment(
    loader=PackageLoader("axkit", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def rendered(template: str, **values: Any) -> str:
    """The HTML of a template, named by its path in the package. Any other text on a page is escaped."""
    return Markup(_TEMPLATES.get_template(template).render(values))


def figure_section(title: str, figure: Figure) -> str:
    return Markup('<h2>{0}</h2>\n<section><img src="{1}" alt="{0}"></section>').format(
        title, data_uri(figure)
    )


class Report:
    """A page that needs no network. It shows itself in a notebook; `save` writes it and `html` holds it."""

    def __init__(
        self, title: str, sections: Iterable[str], facts: Iterable[str] = (), caveat: str = ""
    ) -> None:
        values = {"sections": sections, "facts": facts, "caveat": caveat, "version": __version__}
        self.title, self.html = title, str(rendered("drawing/page.html", title=title, **values))

    def save(self, path: PathLike) -> None:
        write_text(path, self.html)

    def _repr_html_(self) -> str:
        # In a frame, the page's style and script cannot touch the notebook's.
        frame = 'sandbox="allow-scripts" style="width:100%;height:640px;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self.title}, {len(self.html) // 1000:,} kB>"
