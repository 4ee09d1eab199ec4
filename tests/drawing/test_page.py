from axkit.drawing.page import Report, figure_section
from axkit.drawing.pictures import Figure


def test_all_text_on_a_page_stays_text():
    html = Report("<b>1", [figure_section("<b>2", Figure()), "<b>3"], ["<b>4"], "<b>5").html
    assert "<b>" not in html
    assert all(f"&lt;b&gt;{number}" in html for number in range(1, 6))
    assert '<img src="data:image/svg+xml;base64,' in html
