"""The report, as a file, from the command line, and in a browser."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import gamete as gm
from tests.cli.test_run import gamete

NAME = '<b>$x$ & "线"</b>\x01'
ERROR = "</pre><script>document.title = 'ran'</script><img src=x>" + "long" * 50

# A phone is a frame here, since Chromium's window is never narrower than 500 pixels.
PHONE = """<!doctype html><iframe width="360" height="640" srcdoc="{}" onload="
const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
document.body.textContent = JSON.stringify({{
  sections: all('section').map((section) => section.id),
  widths: all('img').map((image) => image.naturalWidth && image.width),
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  foreign: all('script, b, link').length,
  answer_ends: page.querySelector('dd').getBoundingClientRect().bottom,
  text: page.body.innerText,
}})"></iframe>"""


def fitness(x):
    if x[NAME] > 0.8:
        raise ValueError(ERROR)
    return {NAME: x[NAME], "cost": x[NAME] ** 2, "note": NAME}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    r = gm.optimize(
        fitness,
        {NAME: gm.Real(0, 1), "kind": gm.Choice(["<b>", "a"])},
        objectives={NAME: "max", "cost": "min"},
        algorithm=gm.NSGA2(10),
        max_evals=60,
        on_error="skip",
        seed=8675309,
    )
    return r, r.report(tmp_path_factory.mktemp("report") / "run.html").read_text(encoding="utf-8")


def test_the_file_needs_nothing_else_and_keeps_text_as_text(reported):
    r, page = reported
    assert html.unescape(page).count(ERROR) == 1
    assert not re.search("<script|<b>|<link|url\\(|http:|https:", page)
    assert f"{r.failure_count} evaluations failed" in page
    assert re.search(r"seed</th><td>8675309<", page)
    addresses = re.findall(r' src="([^"]*)"', page)
    assert len(addresses) == 7  # The front, its hypervolume, diversity, and two each of the rest.
    assert all(address.startswith("data:image/svg+xml;base64,") for address in addresses)
    front = ElementTree.fromstring(base64.b64decode(addresses[0].partition(",")[2]))
    assert f"{NAME[:-1]}  (max)" in front.itertext()


def test_a_roster_is_a_grid_beside_short_genes_and_the_constraints_outputs(tmp_path):
    space = {"shifts": gm.Choice(["<b>", "off"], (2, 3)), "pay": gm.Real(0, 1)}
    best = {"shifts": [["<b>", "off", "off"], ["off", "off", "<b>"]], "pay": 1 / 3}
    limits = {"hours": gm.AtMost(40)}
    study = gm.Study(space, objectives={"cost": "min"}, constraints=limits, known=[(best, (1, 38))])
    page = study.result().report(tmp_path / "a.html").read_text(encoding="utf-8")
    rows = re.findall(r'<th scope="row">\d</th>(.*)', page)
    assert [re.findall(r">([^<]+)</td>", html.unescape(r).replace("<b>", "b")) for r in rows] == [
        ["b", "off", "off"],
        ["off", "off", "b"],
    ]
    assert "<b>" not in page
    assert "<td>0.333333</td>" in page
    assert "hours</th><td>38</td><td>at most 40</td><td>met<" in page
    assert not re.search("algorithm</th><td>None", page)


def test_a_notebook_gets_a_table_of_text():
    r = gm.maximize(len, gm.Choice(["<b>bold</b>", "a"]), algorithm=gm.GA(4), max_evals=2, seed=1)
    rows = [[cell.text for cell in row] for row in ElementTree.fromstring(r._repr_html_())]
    assert rows[:2] == [["value", "11"], ["best", "'<b>bold</b>'"]]


def test_a_terminal_gets_every_named_gene_in_its_order_and_the_head_of_a_long_array():
    space = {name: gm.Real(0.5, 0.5) for name in "fedcba"} | {"n": gm.Integer(7, 7, shape=1000)}
    text = " ".join(repr(gm.maximize(len, space, algorithm=gm.GA(4), max_evals=1)).split())
    assert "{'f': 0.5, 'e': 0.5, 'd': 0.5, 'c': 0.5, 'b': 0.5, 'a': 0.5, 'n': [7, 7," in text
    assert "7, ... 1,000 in all]}" in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_shows_it_at_a_phones_width(reported, tmp_path):
    r, page = reported
    phone = tmp_path / "phone.html"
    phone.write_text('<meta charset="utf-8">' + PHONE.format(html.escape(page)), encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags += ["--no-sandbox"] if sys.platform == "linux" and os.geteuid() == 0 else []
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", phone.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", shown.stdout, re.S)[1]))
    assert seen["sections"] == [
        "answer",
        "progress",
        "importances",
        "genes",
        "failures",
        "settings",
    ]
    assert len(seen["widths"]) == 7
    assert all(140 < width < 360 for width in seen["widths"])
    assert seen["overflow"] == seen["foreign"] == 0
    assert seen["answer_ends"] < 320
    assert all(
        text in seen["text"] for text in (NAME, ERROR, f"{r.front.knee().value['cost']:.10g}")
    )


def test_a_million_evaluations_make_under_three_megabytes(tmp_path):
    def noisy_bowl(x):
        return np.abs(x).sum(axis=1) + np.sin(1e6 * x[:, 0])

    keywords = {"algorithm": gm.GA(500), "batch": True, "max_evals": 1_000_000, "seed": 1}
    r = gm.minimize(noisy_bowl, gm.Real(-5, 5, 12), **keywords)
    assert r.evaluations == 1_000_000
    assert r.report(tmp_path / "long.html").stat().st_size < 3_000_000


def test_the_command_reports_a_study_at_each_stage(tmp_path):
    store = tmp_path / "lab.gamete"
    limit = {"heat": gm.AtMost(1)}
    keywords = {"constraints": limit, "algorithm": gm.GA(6), "store": store}
    study = gm.Study(gm.Real(0, 1), objectives={"yield": "max"}, **keywords)

    def report():
        assert gamete("report", store).stdout == f"{tmp_path / 'lab-report.html'}\n"
        return (tmp_path / "lab-report.html").read_text(encoding="utf-8")

    study.ask(3)
    study.fail(0, "it cracked")
    page = report()
    assert all(text in page for text in ("succeeded yet", "it cracked", "2 trials", "AtMost"))
    study.tell(1, [5, 3.5])
    assert re.search(r"No feasible solution.*heat</th><td>2\.5<", report(), re.S)
    study.tell(2, [4.25, 0])
    assert re.search(r"Best solution so far.*<dd>4\.25</dd>.*unfinished", report(), re.S)
    before = store.read_bytes()
    for output, cause in ((store, "must end in .html"), (tmp_path / "no/a.html", "be written")):
        refused = gamete("report", store, "-o", output)
        assert (refused.exit_code, cause in refused.stderr) == (2, True)
    assert store.read_bytes() == before


def test_solve_draws_its_tour_and_refuses_a_bad_file_before_the_search(tmp_path, monkeypatch):
    places = tmp_path / "places.csv"
    places.write_text("name,x,y\nAyr,0,0\nBath,3,0\nCork,3,4\nDerby,0,4\nEly,0,2\n")
    options = "solve", places, "--seed", 1, "--max-evals", 100, "--plot"
    assert "value: 14" in gamete(*options, tmp_path / "tour.svg").stdout
    assert "5 stops, length 14" in (tmp_path / "tour.svg").read_text(encoding="utf-8")
    monkeypatch.setitem(sys.modules, "jinja2", None)
    for file, cause in (("a.txt", "must end in .png"), ("no/a.png", "writable"), ("a.png", "pip")):
        if cause == "pip":
            monkeypatch.delitem(sys.modules, "gamete.report.page")
        refused = gamete(*options, tmp_path / file)
        assert (refused.exit_code, refused.stdout, cause in refused.stderr) == (2, "", True)
