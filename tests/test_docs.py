"""The manual's code and the examples run, each page or file in an empty folder.

Another library's code is fenced as `py`, and runs only where that library is installed.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from gamete.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    pattern = rf"^```(?:{language})\n(.*?)^```$"
    return list(re.finditer(pattern, page.read_text("utf-8"), re.MULTILINE | re.DOTALL))


def commands(page):
    text = "".join(block[1] for block in blocks(page, "sh|bash|console"))
    lines = re.findall(r"^(?:\$ )?gamete (.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def each(name, paths):
    paths = list(paths)
    return pytest.mark.parametrize(name, paths, ids=[str(p.relative_to(ROOT)) for p in paths])


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    plt.switch_backend("agg")
    yield
    plt.close("all")


@each("page", (page for page in PAGES if blocks(page, "python")))
def test_python_blocks(page, tmp_path):
    code = ""
    for block in blocks(page, "python"):  # Lines keep their numbers, for the traceback.
        code += "\n" * (block.string.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    script = tmp_path / f"{page.stem}.py"
    script.write_text(code, "utf-8")
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", ["deap", "pygad", "pymoo", "optuna"])
def test_other_libraries_blocks(library, capsys):
    pytest.importorskip(library)
    [code] = [b[1] for page in PAGES for b in blocks(page, "py") if library in b[1]]
    exec(code, {})
    assert re.search(r"\d", capsys.readouterr().out)


@each("example", sorted(ROOT.glob("examples/**/*.py")))
def test_examples(example):
    runpy.run_path(str(example), run_name="__main__")


@each("page", filter(commands, PAGES))
def test_commands(page):
    """A command on a file of the reader's own is only parsed."""
    shutil.copytree(ROOT / "examples", "examples")
    for block in blocks(page, "toml")[:1]:  # The study, without its simulator, for ask and tell.
        for name in ("beam.toml", "lab.toml"):
            Path(name).write_text(block[1].partition("[fitness]")[0], "utf-8")
    for name, *arguments in commands(page):
        if arguments and Path(arguments[0]).exists() and name != "run":
            result = CliRunner().invoke(app, [name, *arguments])
            assert result.exit_code == 0, (name, arguments, result.output)
        else:
            get_command(app).commands[name].make_context(name, arguments)
