"""What the package declares agrees with what it builds and imports."""

import ast
import json
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from moses_ext import diagnosis

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
NEEDED = list(map(Requirement, PYPROJECT["project"]["dependencies"]))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
PACKAGES = ("moses_base", "moses_ext", "phrase_tables", "tuning")


def test_the_compiled_kenlm_is_the_declared_one():
    built = dict(
        re.findall(r"set\(kenlm_(\w+) (\w[\w.]+)\)", (ROOT / "cmake/kenlm.cmake").read_text())
    )
    listed = json.loads((ROOT / "cmake/compiled-in.cdx.json").read_text())["components"][0]
    assert (listed["version"], listed["hashes"][0]["content"]) == (
        built["version"],
        built["sha256"],
    )
    assert PYPROJECT["dependency-groups"]["compiled-in"] == [f"kenlm=={built['version']}"]
    assert built["version"] == diagnosis._KENLM
    assert f"| {built['version']} |" in (ROOT / "THIRD-PARTY.md").read_text()


def test_the_lock_satisfies_each_dependency():
    pins = re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.M)
    for needed in NEEDED:
        versions = [version for name, version in pins if name == canonicalize_name(needed.name)]
        assert versions and all(version in needed.specifier for version in versions), needed


def test_each_imported_library_is_declared():
    optional = (Requirement(line) for lines in EXTRAS.values() for line in lines)
    declared = {canonicalize_name(each.name) for each in (*NEEDED, *optional)}
    declared.add("pydantic-core")  # pydantic pins it.
    imported = set()
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    for module in sorted(imported - sys.stdlib_module_names - set(PACKAGES)):
        assert declared & set(map(canonicalize_name, providers.get(module, [module]))), module
