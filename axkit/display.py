"""How results show themselves in a notebook."""

from axkit.errors import InputError


class Displayed:
    """A result that a notebook shows as a page, or without the report extra as its repr."""

    def _repr_html_(self) -> str | None:
        try:
            from axkit.report.page import page_of
        except InputError:
            return None
        page = page_of(self)
        return None if page is None else page._repr_html_()
