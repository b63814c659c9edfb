"""The columns are pinned, and the public names are documented."""

import importlib.util
import inspect
import pkgutil

import etl
from tests.surface import PATH, column_lines

ABSENT = () if importlib.util.find_spec("torch") else ("TorchDataset",)


def public_objects():
    """Each public name, and the members of each class."""
    found = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (etl, etl.analysis, etl.ml)
        for name in module.__all__
        if name not in ABSENT
    }
    for name, owner in list(found.items()):
        for member in vars(owner) if inspect.isclass(owner) else ():
            if not member.startswith("_"):
                found[f"{name}.{member}"] = getattr(owner, member)
    return found


def test_the_columns_are_the_pinned_ones():
    pinned = PATH.read_text().splitlines()
    assert list(column_lines()) == pinned, "If this is meant, run `python -m tests.surface`."


def test_every_public_name_has_a_docstring():
    named = public_objects().items()
    code = {name: value for name, value in named if not isinstance(value, tuple | int)}
    assert [name for name, value in code.items() if not inspect.getdoc(value)] == []


def test_every_error_is_an_etl_error():
    errors = [getattr(etl, name) for name in etl.__all__ if name.endswith("Error")]
    assert len(errors) > 1 and all(issubclass(error, etl.EtlError) for error in errors)


def test_no_module_hides_a_public_function():
    for package in (etl, etl.analysis, etl.ml):
        modules = {module.name for module in pkgutil.iter_modules(package.__path__)}
        assert modules & set(package.__all__) <= {"analysis", "ml"}
