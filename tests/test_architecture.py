"""Imports run one way, and heavy libraries stay where they belong."""

import ast
import subprocess
import sys

import pytest

from recsys_core.paths import APP_FOLDER

# Lowest first. Anything else in the core is on the bottom layer, beside the kernels.
LAYERS = [
    ("recsys_core.model", "recsys_core.reading", "recsys_core.preparation"),
    ("recsys_core.methods", "recsys_core.samples"),
    ("recsys_core.recommender",),
    ("recsys_core.evaluation", "recsys_core.coldstart", "recsys_core.store", "recsys_core.spark"),
    ("recsys_core.cli",),
    ("ui",),
    ("pages",),
]
CONFINED = {
    "streamlit": ("ui", "pages"),
    "plotly": ("ui",),
    "numba": ("recsys_core.kernels",),
    "pyspark": ("recsys_core.spark",),
}
SOURCES = {
    ".".join(path.relative_to(APP_FOLDER).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for folder in ("recsys_core", "ui", "pages")
    for path in (APP_FOLDER / folder).rglob("*.py")
}


def within(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def layer(module):
    return next((n for n, packages in enumerate(LAYERS, 1) if within(module, packages)), 0)


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_module_imports_from_a_higher_layer():
    upward = [
        (module, name)
        for module, tree in SOURCES.items()
        for name in imported(tree.body)
        if layer(name) > layer(module)
    ]
    assert len(SOURCES) > 50 and not upward


@pytest.mark.parametrize("library", CONFINED)
def test_libraries_stay_in_their_place(library):
    users = [
        m for m, tree in SOURCES.items() for n in imported(ast.walk(tree)) if within(n, [library])
    ]
    assert users and not [module for module in users if not within(module, CONFINED[library])]


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "recsys_core.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "recommend" in result.stdout and "numpy" not in result.stderr
