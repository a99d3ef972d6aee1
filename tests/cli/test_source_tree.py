"""The source tree is as docs/architecture.md describes it."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

from conftest import ROOT

# The table of directories, from the top down.
ROWS = re.findall(r"^\| `src/(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
SOLE_USERS = {"popt.h": "cli", "jansson.h": "io", "uchardet.h": "io", "glpk.h": "lp",
              "cblas.h": "nn", "hdf5.h": "store"}
SOURCES = {path: path.read_text() for path in sorted(ROOT.glob("src/**/*.[ch]"))}
# Heuristics and strong branching solve nodes themselves, so these include one another.
MUTUALLY_RECURSIVE = {"worker/branching", "worker/colgen", "worker/primal", "worker/tree"}
# Directories of tests/ that do not test one directory of src/.
UNMIRRORED_TESTS = {"fixtures", "fuzz", "hosts", "ranks", "slurm", "solve", "support"}
TEST_DIRECTORY_ALIASES = {"comm": "ranks"}


def get_layer(path: Path) -> str:
    return path.relative_to(ROOT / "src").parts[0]


def test_every_directory_is_described() -> None:
    assert sorted(ROWS) == sorted({get_layer(path) for path in SOURCES})


def test_directories_include_only_downward() -> None:
    for path, text in SOURCES.items():
        below = ROWS[ROWS.index(get_layer(path)):]
        assert set(re.findall(r'#include "([\w.]+)/', text)) <= set(below), path


def get_subdirectory_group(directory: str) -> str:
    return "+".join(sorted(MUTUALLY_RECURSIVE)) if directory in MUTUALLY_RECURSIVE else directory


def test_subdirectories_include_one_another_without_cycles() -> None:
    dependencies: dict[str, set[str]] = defaultdict(set)
    for path, text in SOURCES.items():
        source = get_subdirectory_group(str(path.parent.relative_to(ROOT / "src")))
        for directory in re.findall(r'#include "(\w+/[\w/]+)/\w+\.h"', text):
            dependencies[source] |= {get_subdirectory_group(directory)} - {source}
    assert "worker/rmp" in dependencies["worker/cuts"]
    graphlib.TopologicalSorter(dependencies).prepare()  # raises CycleError


def test_private_headers_stay_in_their_layer() -> None:
    for path, text in SOURCES.items():
        for layer, header in re.findall(r'#include "(\w+)/([\w/]+)\.h"', text):
            is_private = header.endswith("_private") or (
                layer == "worker" and header not in ("worker", "tree/node"))
            assert not is_private or layer == get_layer(path), f"{path}: {header}.h"


def test_test_directories_mirror_the_source() -> None:
    directories = {path.parent.relative_to(ROOT / "tests")
                   for path in ROOT.glob("tests/**/test_*.*") if path.suffix in (".c", ".py")}
    for directory in directories:
        assert directory.parts, "a test is directly in tests/"
        assert directory.parts[0] in UNMIRRORED_TESTS or (ROOT / "src" / directory).is_dir()
    tested = {directory.parts[0] for directory in directories}
    assert {TEST_DIRECTORY_ALIASES.get(layer, layer) for layer in ROWS} <= tested


def find_type_definitions(text: str) -> set[str]:
    """Returns the types defined at file scope. `typedef struct Name Name;` defines none."""
    code = re.sub(r"/\*.*?\*/|^#(?:.*?[^\\])??$", "", text, flags=re.DOTALL | re.MULTILINE)
    names = set(re.findall(r"^(?:typedef )?(?:struct|union|enum) (\w+) \{", code, re.MULTILINE))
    count = 1
    while count:
        code, count = re.subn(r"\{[^{}]*\}", "@", code)
    for declaration in re.findall(r"^typedef (?!struct \w+ \w+;)([^;]+);", code, re.MULTILINE):
        declarator = re.sub(r"__attribute__.*|\[.*?\]", "", declaration, flags=re.DOTALL)
        match = re.search(r"\(\*(\w+)\)|(\w+)\(|(\w+)\s*$", declarator)
        assert match and match.lastindex, declaration
        names.add(match[match.lastindex])
    return names


def test_each_form_of_type_definition_is_found() -> None:
    text = ("typedef struct {\n  struct { int a; } b;\n} A;\ntypedef enum { X } B; /* } F; */\n"
            "typedef struct Opaque Opaque;\nstruct C {\n  int c;\n};\ntypedef int64_t D;\n"
            "#define Y(x) \\\n  {\ntypedef void E(int e);\ntypedef int (*G)(void);\n")
    assert find_type_definitions(text) == {"A", "B", "C", "D", "E", "G"}


def test_no_type_name_is_defined_twice() -> None:
    paths = defaultdict(list)
    for path, text in SOURCES.items():
        for name in find_type_definitions(text):
            paths[name].append(str(path.relative_to(ROOT)))
    assert not {name: files for name, files in paths.items() if len(files) > 1}


def test_each_library_has_one_user() -> None:
    for path, text in SOURCES.items():
        layer = get_layer(path)
        for header in re.findall(r"#include <(?:\w+/)?([\w.]+)>", text):
            assert SOLE_USERS.get(header, layer) == layer, path
        assert layer == "comm" or not re.search(r"\bMPI_[A-Z][a-z_]+\(", text), path
        assert layer == "io" or "io/text/json.h" not in text, path  # which includes jansson


def test_links_in_the_docs_resolve() -> None:
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
