"""The benchmarks are too slow to run here, but a rename must not break one unseen."""

import importlib
import pkgutil

import pytest

import bench


@pytest.mark.parametrize("name", [each.name for each in pkgutil.iter_modules(bench.__path__)])
def test_each_benchmark_imports_and_says_what_it_measures(name):
    assert importlib.import_module(f"bench.{name}").__doc__
