"""An edit to what a fitness reaches is refused, and nothing else is."""

import importlib
import linecache
import sys
import types

import pytest

import gamete as gm
from gamete.run.store.edits import check as edits
from tests.store import released

HEADER = """
import argparse, collections, copy, dataclasses, enum, functools, itertools, logging, math, random
import tempfile, threading, time
import numpy as np
"""
# Each program has a gap, which is filled with 1 for the first run and with 4 for the second.
EDITS = {
    "global": "LOAD = @\ndef f(x): return (x - LOAD) ** 2",
    "code": "def g(x): return x - @\ndef f(x): return g(x)",
    "keyword name": "def g(a1=0, a4=1): return a1\ndef f(x): return g(a@=x)",
    "default": "def f(x, load=@): return x - load",
    "keyword default": "def f(x, *, load=@): return x - load",
    "closure": "def make(load): return lambda x: x - load\nf = make(@)",
    "comprehension": "LOAD = @\ndef f(x): return sum([x - LOAD for _ in range(2)])",
    "partial": "def g(x, load): return x - load\nf = functools.partial(g, load=@)",
    "lru_cache": "@@functools.lru_cache\ndef g(x): return x - @\ndef f(x): return g(x)",
    "vectorize": "g = np.vectorize(lambda x: x - @)\ndef f(x): return float(g(x))",
    "class": "class B:\n def s(self, x): return x - @\ndef f(x): return B().s(x)",
    "class attribute": "class B: load = @\ndef f(x): return x - B.load",
    "base class": "class A:\n def s(self): return @\nclass B(A): pass\ndef f(x): return B().s()",
    "property": "class B:\n @@property\n def s(self): return @\nb = B()\ndef f(x): return b.s",
    "static": "class B:\n @@staticmethod\n def s(): return @\ndef f(x): return B().s()",
    "callable": "class B:\n def __init__(s): s.v, s.n = @, 0\n"
    " def __call__(s, x):\n  s.n += 1\n  return s.v\nf = B()",
    "super": "class A:\n def __call__(s, x): return s.v\nclass B(A):\n"
    " def __call__(s, x): return super().__call__(x)\nf = B()\nf.v = @",
    "method": "class B:\n def s(self, x): return self.v\nb = B()\nb.v = @\nf = b.s",
    "setter": "class B:\n def set(s, v): s.v = v\ndef g(b): return b.v\n"
    "b = B()\nb.set(@)\ndef f(x): return g(b)",
    "dataclass": "@@dataclasses.dataclass(slots=True)\nclass C: v: int\nc = C(@)\n"
    "def f(x): return dataclasses.astuple(c)[0]",
    "namedtuple": "c = collections.namedtuple('C', 'v')(@)\ndef f(x): return c.v",
    "enum": "class E(enum.Enum): V = @\ndef f(x): return E.V.value",
    "array": "DATA = np.zeros(99)\nDATA[50] = @\ndef f(x): return DATA.sum()",
    "list": "DATA = [[0, {2: @}]]\ndef f(x): return DATA[0][1][2]",
    "list of functions": "G = [lambda: @]\ndef f(x): return G[0]()",
    "dict that the run writes": "P = {'v': @}\n"
    "def f(x):\n P['x'] = x\n P.update(y=x)\n return sum(P.values())",
    "array that the run partly writes": "A = [0, @]\nB = A[1:]\ndef f(x):\n A[0] = x\n return B[0]",
    "library function": "G = {1: np.sin, 4: np.cos}[@]\ndef f(x): return G(x)",
    "library object": "P = np.polynomial.Polynomial([0, @])\ndef f(x): return P(x)",
    "frame": "import pandas\nT = pandas.DataFrame({'a': [0, @]})\ndef f(x): return T.a.sum()",
    "interpolator": "import scipy.interpolate as s\nG = s.CubicSpline([0, 1], [0, @])\n"
    "def f(x): return float(G(x))",
    "arguments": "args = argparse.Namespace(load=@)\ndef f(x): return args.load",
}
NO_EDITS = {
    "comment": "def f(x):\n 'Version @.'\n return (x +\n  1)  # @",
    "neighbour": "f, g, budget = lambda x: x + 1, lambda x: @, @",
    "unused method": "class B:\n def __call__(s, x): return x\n def plot(s): return @\nf = B()",
    "budget in a dict": "C = {'load': 2, 'budget': @}\ndef f(x): return x - C['load']",
    "budget in arguments": "a = argparse.Namespace(v=2, budget=@)\ndef f(x): return x - a.v",
    "loop variable": "i = @\ndef f(x): return sum(x * i for i in range(3))",
    "calls": "calls = []\ndef f(x):\n calls.append(x)\n return x",
    "counter": "n = 0\ndef f(x):\n global n\n n += 1\n return x",
    "counter in a list": "n = [0]\ndef f(x):\n n[0] += 1\n return x",
    "counter in a dict": "n = {'calls': 0}\ndef f(x):\n n['calls'] += 1\n return x",
    "attribute": "def f(x):\n f.n += 1\n return x + 0 * f.n\nf.n = 0",
    "nonlocal": "def make():\n n = 0\n def f(x):\n  nonlocal n\n  n += 1\n  return x\n"
    " return f\nf = make()",
    "memo": "M = {}\ndef f(x):\n if x not in M: M[x] = x\n return M[x]",
    "memo by text": "M = {}\ndef f(x): return M.setdefault(str(x), x)",
    "handed on": "L = []\ndef note(to, x): to += [x]\ndef f(x):\n note(L, x)\n return x",
    "buffer": "B = np.empty(3)\ndef f(x):\n B[:] = x\n return B.sum()",
    "lazy": "M = None\ndef f(x):\n global M\n M = M or {'v': 2}\n return M['v']",
    "generators": "a, b, c = np.random.default_rng(), random.Random(), itertools.count()\n"
    "def f(x): return a.random() + b.random() + next(c)",
    "machinery": "lock, log = threading.Lock(), logging.getLogger('x')\n"
    "def f(x):\n with lock: log.debug(x)\n return x",
    "clock": "T, t0 = time.time(), time.perf_counter()\ndef f(x): return x + 0 * (T + t0)",
    "scratch": "D = tempfile.TemporaryDirectory()\nN = D.name\ndef f(x): return x + 0 * len(N)",
    "cycle": "L = []\nL.append(L)\ndef f(x): return len(L)",
}


@pytest.fixture
def run(tmp_path):
    def run(fitness, space=None, **keywords):
        keywords = {"algorithm": gm.GA(4), "max_evals": 6, "store": tmp_path / "run"} | keywords
        return gm.minimize(fitness, space or gm.Real(0, 5), **keywords)

    return run


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Run a program as a new process would, and give its `f`."""

    def load(source, number=1, file=tmp_path / "program.py"):
        text = HEADER + source.replace("@@", "\0").replace("@", str(number)).replace("\0", "@")
        (tmp_path / "program.py").write_text(text)
        linecache.clearcache()
        module = types.ModuleType("program")
        monkeypatch.setitem(sys.modules, "program", module)
        exec(compile(text, file, "exec"), vars(module))
        return module.f

    return load


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_an_edit_is_refused(source, load, run):
    run(load(source))
    assert run(load(source), max_evals=8).evaluations == 8
    with pytest.raises(gm.StoreError, match="the source of the fitness has changed"):
        run(load(source, 4))


@pytest.mark.parametrize("source", NO_EDITS.values(), ids=NO_EDITS)
def test_what_is_no_edit_resumes_in_this_process_and_in_a_new_one(source, load, run):
    run(fitness := load(source))
    fitness(1.5)
    assert run(fitness, max_evals=8).evaluations == 8
    assert run(load(source, 4), max_evals=10).evaluations == 10


@pytest.mark.parametrize("name", ["calls", "counter", "counter in a list", "attribute", "memo"])
def test_state_is_known_from_the_code_where_the_run_was_not_seen_to_change_it(
    name, load, run, monkeypatch
):
    monkeypatch.setattr(edits.Edits, "look_again", lambda self: None)  # As after kill -9.
    (fitness := load(NO_EDITS[name]))(1.5)
    run(fitness)
    assert run(load(NO_EDITS[name]), max_evals=8).evaluations == 8


def test_the_error_names_the_value(load, run):
    run(fitness := load(EDITS["global"]))
    fitness.__globals__["LOAD"] = 4
    with pytest.raises(gm.StoreError, match="has changed, at LOAD"):
        run(fitness)


@pytest.mark.parametrize(
    "source",
    [
        "import beams\ndef f(x): return beams.stress(x)",
        "from beams import stress\ndef f(x): return stress(x)",
        "def f(x):\n from beams import stress\n return stress(x)",
    ],
)
@pytest.mark.parametrize("folder", ["own", "site-packages"])
def test_the_users_other_modules_count_and_libraries_do_not(
    source, folder, load, run, tmp_path, monkeypatch
):
    (tmp_path / folder).mkdir()
    monkeypatch.syspath_prepend(tmp_path / folder)

    def program(load_text):
        text = f"LOAD = {load_text}\ndef stress(x): return x - LOAD"
        (tmp_path / folder / "beams.py").write_text(text)
        sys.modules.pop("beams", None)
        importlib.invalidate_caches()
        return load(source)

    run(program("1"))
    run(program("1  # The same."))
    if folder == "own":
        with pytest.raises(gm.StoreError, match=r"at LOAD|at import beams"):
            run(program("4.0"))
    else:
        run(program("4.0"))


def test_a_timed_notebook_cell_is_the_same_code(load, run):
    run(load("def f(x): return np.sin(x)", file="<timed exec>"))
    names = {"np": importlib.import_module("numpy"), "__name__": "__main__"}
    exec("def f(x):\n    return np.sin(x)", names)  # A notebook compiles each statement alone.
    assert run(names["f"], max_evals=8).evaluations == 8


def test_another_python_compares_the_source(load, run, monkeypatch):
    run(load(EDITS["code"]))
    monkeypatch.setattr("gamete.run.store.edits.reach.code_text", lambda code: "other bytecode")
    with pytest.raises(gm.StoreError, match="has changed"):
        run(load(EDITS["code"], 4))
    assert run(load(EDITS["code"]), max_evals=8).evaluations == 8


def test_a_file_that_was_edited_but_not_run_again_does_not_hide_the_edit(load, run):
    loaded = load(EDITS["code"])
    edited = load(EDITS["code"], 4)
    run(loaded)
    with pytest.raises(gm.StoreError, match="has changed"):
        run(edited)


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a script by its first line")
def test_a_commands_program_counts_and_its_interpreter_does_not(run, tmp_path):
    def program(number):
        (tmp_path / "sim").write_text(f"#!/bin/sh\necho {number}")
        (tmp_path / "sim").chmod(0o755)
        return gm.Command([tmp_path / "sim"])

    def script(python, number):
        (tmp_path / python).unlink(missing_ok=True)
        (tmp_path / python).symlink_to(sys.executable)
        (tmp_path / "sim.py").write_text("from loads import LOAD\nprint(LOAD)")
        (tmp_path / "loads.py").write_text(f"LOAD = {number}")
        return gm.Command([tmp_path / python, "-S", "sim.py"], folder=tmp_path)

    run(program(1), max_evals=1)
    with pytest.raises(gm.StoreError, match="has changed"):
        run(program(4))
    other = {"store": tmp_path / "other", "max_evals": 1}
    run(script("python3.11", 1), **other)
    run(script("python.exe", 1), **other)
    with pytest.raises(gm.StoreError, match="has changed"):
        run(script("python.exe", 4), **other)


class Alloy:
    def __init__(self, density):
        self.density = density


STEEL, BRASS = object(), object()


@pytest.mark.parametrize(
    "options",
    [
        lambda: [Alloy(7.8), Alloy(2.7)],
        lambda: [STEEL, BRASS],
        lambda: [lambda: 1, lambda: 2],
        lambda: [{"alloy": Alloy(7.8)}, {"alloy": Alloy(2.7)}],
    ],
)
def test_options_without_a_text_of_their_own_cannot_be_reordered(options, run):
    def fitness(x):
        return x["width"] + (x["alloy"] is STEEL)

    def space(step):
        return {"alloy": gm.Choice(options()[::step]), "width": gm.Real(0, 1)}

    run(fitness, space(1))
    assert run(fitness, space(1), max_evals=8).evaluations == 8
    with pytest.raises(gm.StoreError, match="has changed"):
        run(fitness, space(-1))


def test_a_released_store_knows_its_fitness_by_its_own_digest(tmp_path):
    call = released.call("GA") | {"store": released.unpack("GA", tmp_path), "max_evals": 50}
    with pytest.raises(gm.StoreError, match="the source of the fitness has changed"):
        gm.optimize(**call | {"fitness": released.weights})
    assert gm.optimize(**call).evaluations == 50
