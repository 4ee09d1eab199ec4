import os
import re
import shutil

import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.data.splits import Split
from axsolve.network.propagation import Propagation
from tests.support.rule_cases import SAMPLES

HOSTILE = (
    "</code><script>document.title='owned'</script><img src=x onerror=\"document.title='owned'\">$\\x$ 語"
)


@pytest.fixture(scope="module")
def case():
    graph = axkit.load_graph(SAMPLES / "papers")
    graph = graph.replace(
        feature_names=[f"{name}{HOSTILE}" for name in graph.feature_names],
        class_names=[f"{name}{HOSTILE}" for name in graph.class_names],
        node_ids=[f"{name}{HOSTILE}" for name in graph.node_ids],
    )
    model = axkit.SGC.fit(graph)
    return model, graph, axkit.extract_rules(model, graph, "axsgc")


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ["headless", "no-first-run", *(f"disable-{each}" for each in quiet), *["no-sandbox"] * root]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def test_the_page_works_in_a_browser(case, browser, tmp_path):
    model, graph, rules = case
    axkit.make_report(model, graph, nodes=[0, 29], rules=rules).save(tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())

    def shown(selector):
        return [each.text for each in browser.find_elements("css selector", selector) if each.is_displayed()]

    assert browser.title == "SGC on samples/papers"
    assert browser.get_log("browser") == []  # no error, and no request that the page's policy had to block
    assert (
        browser.execute_script("return [...document.images].map(image => image.naturalWidth > 0)")
        == [True] * 3
    )
    assert shown(".badge").count("proved sufficient") == 2
    assert {"scope input", "domain present"} <= set(shown(".badge"))
    assert len([tile for tile in shown(".tile") if "fidelity" in tile]) == 2
    assert shown("th")[3:] == ["Support", "Fidelity", "At least", "Precision"]
    assert set(shown("td:nth-child(2)")) == set(graph.class_names)

    support = browser.find_elements("css selector", "th button")[3]
    for falling in (True, False):
        support.click()
        counts = list(map(int, shown("td:nth-child(4)")))
        assert counts == sorted(counts, reverse=falling)
    browser.find_element("css selector", "input").send_keys("BAYES")
    assert set(shown("td:nth-child(2)")) == {f"Bayes{HOSTILE}"}


def test_results_show_themselves_in_a_notebook(case):
    model, graph, rules = case
    explanations = axkit.explain(model, graph, [0])
    for result, text in (
        (rules, "axsgc rules"),
        (explanations, "Explained 1 node"),
        (explanations[0], "proved minimal"),
    ):
        html = result._repr_html_()
        assert html.startswith("<iframe")
        assert html.count("<") == 2
        assert text in html


def test_hop_weights_and_missing_explanations_are_shown(case):
    model, graph, _ = case
    mixed = axkit.LinearModel(model.weights, [0.5, -0.2, 1], class_names=graph.class_names)
    html = axkit.make_report(mixed, graph, nodes=[1], rules=[], margin=1e6).html
    assert "Hop weights" in html
    assert "no explanation" in html
    assert "proved sufficient" not in html


def test_examples_keep_away_from_a_hub_and_its_edges_are_not_all_listed(monkeypatch):
    edges = np.zeros((302, 302))
    edges[0, 1:300] = edges[300, 301] = 1  # a star, and two nodes apart
    graph = axkit.Graph(edges + edges.T, np.ones((302, 1)), split=Split([], [], np.arange(302)))
    model = axkit.SGC([[1, 0]])
    assert "small neighbourhoods" not in axkit.make_report(model, graph, rules=[]).html
    monkeypatch.setattr("axkit.rules.affordable.USUAL_VALUES", 100)
    html = axkit.make_report(model, graph, rules=[]).html
    assert "Node 300 →" in html
    assert "small neighbourhoods" in html

    summing = axkit.LinearModel(
        [[1, 0]], [0, 1], [[0, 250], [0, 0]], propagation=Propagation(normalize=False)
    )
    html = axkit.make_report(summing, graph, nodes=[0], rules=[], domain="edges", time_limit=0.1).html
    assert re.search(r"and \d+ more lines", html)
    assert html.count(" -- ") < 150


def test_too_many_nodes_are_refused():
    with pytest.raises(InputError, match="at most 100 nodes"):
        axkit.make_report(axkit.SGC(np.eye(2)), axkit.Graph(np.eye(101), np.ones((101, 2))), nodes=range(101))
