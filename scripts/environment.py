"""What the scripts share: the checkout's virtual environment, on any system."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


def run(*arguments, folder=CHECKOUT):
    """Run a program, and leave with its status if it fails."""
    if status := subprocess.call(arguments, cwd=folder):
        sys.exit(status)


def python_in(environment):
    """The Python of a virtual environment, which is made if it is not there."""
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        run(os.environ.get("PYTHON", sys.executable), "-m", "venv", environment)
    return python


def install(extras=""):
    """Install Gamete in .venv, and give that environment's Python."""
    python = python_in(CHECKOUT / ".venv")
    run(python, "-m", "pip", "install", "--quiet", "--editable", f".[{extras}]" if extras else ".")
    return python
