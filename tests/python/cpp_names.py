"""Lists what the headers declare in the namespace coset, outside detail."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from clang.cindex import AccessSpecifier, CursorKind, Index, TranslationUnit

PARTS = ("core", "algorithms", "simulation", "io")
CLASSES = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.CLASS_TEMPLATE)
CLASSES += (CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,)
FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE, CursorKind.CXX_METHOD, CursorKind.CONSTRUCTOR)
FUNCTIONS += (CursorKind.CONVERSION_FUNCTION,)
VALUES = (CursorKind.FIELD_DECL, CursorKind.VAR_DECL, CursorKind.TYPE_ALIAS_DECL, CursorKind.TYPE_ALIAS_TEMPLATE_DECL)
VALUES += (CursorKind.CONCEPT_DECL,)

# What a program cannot depend on.
HINTS = r"\[\[\w+\]\]|\b(COSET_INLINE|KOKKOS_\w*FUNCTION|inline|friend)\b"


def compiler_flags(build_dir):
    """The include paths of the target that compiles each header alone, and those of its compiler."""
    commands = json.loads((build_dir / "compile_commands.json").read_text())
    words = shlex.split(next(each["command"] for each in commands if "headers/generated" in each["file"]))
    flags = [word for word in words if word.startswith(("-I", "-D"))]
    flags += [f"-isystem{path}" for word, path in zip(words, words[1:], strict=False) if word == "-isystem"]
    said = subprocess.run([words[0], "-xc++", "-E", "-v", "-"], input="", capture_output=True, text=True, check=True)
    return [
        "-std=c++20",
        "-ferror-limit=0",
        *flags,
        *(f"-isystem{p}" for p in re.findall(r"(?m)^ (/\S+)$", said.stderr)),
    ]


def spelling(cursor):
    """The declaration as it is written, on one line, without a body."""
    extent = cursor.extent
    text = Path(extent.start.file.name).read_bytes()[extent.start.offset : extent.end.offset].decode()
    text = re.sub(HINTS, "", re.sub(r"//.*|/\*.*?\*/", "", text))
    if cursor.kind in (*CLASSES, CursorKind.ENUM_DECL):
        text = re.split(r"\{| : (?:public )?detail::", text)[0]
    if cursor.kind in FUNCTIONS:
        text = re.sub(r"(?s)(\)|const|noexcept) \{.*", r"\1", text)
    if cursor.kind == CursorKind.CONCEPT_DECL:
        text = text.split("=")[0]
    return re.sub(r"(?<=[(<]) | (?=\))", "", " ".join(text.split()))


def declarations(parent, scope):
    """Fields carry their position, which designated initializers must follow."""
    fields = 0
    for cursor in parent.get_children():
        if cursor.kind == CursorKind.FRIEND_DECL:
            yield from (line for line in declarations(cursor, scope) if not re.search(r"detail::\w+\(", line))
        elif cursor.access_specifier in (AccessSpecifier.PRIVATE, AccessSpecifier.PROTECTED):
            continue
        elif cursor.kind == CursorKind.NAMESPACE and cursor.spelling != "detail":
            yield from declarations(cursor, f"{scope}::{cursor.spelling}")
        elif cursor.kind in (*CLASSES, CursorKind.ENUM_DECL):
            yield f"{scope}: {spelling(cursor)}"
            yield from declarations(cursor, f"{scope}::{cursor.displayname}")
        elif cursor.kind in (CursorKind.FIELD_DECL, CursorKind.ENUM_CONSTANT_DECL):
            fields += 1
            yield f"{scope}: {fields:02} {spelling(cursor)}"
        elif cursor.kind in (*FUNCTIONS, *VALUES):
            yield f"{scope}: {spelling(cursor)}"


def cpp_names(root, build_dir):
    headers = [header.relative_to(root) for part in PARTS for header in sorted((root / part).rglob("*.hpp"))]
    headers = [header for header in headers if re.search(r"(?m)^namespace coset \{", (root / header).read_text())]
    source = "".join(f"#include <coset/{header}>\n" for header in headers)
    unit = Index.create().parse(
        "all.cpp", compiler_flags(build_dir), [("all.cpp", source)], TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    )
    fatal = [str(diagnostic) for diagnostic in unit.diagnostics if diagnostic.severity == diagnostic.Fatal]
    assert not fatal
    for cursor in unit.cursor.get_children():
        if cursor.kind == CursorKind.NAMESPACE and cursor.spelling == "coset":
            header = Path(cursor.location.file.name).resolve().relative_to(root)
            yield from (f"{header} {line}" for line in declarations(cursor, "coset"))
