"""Hooks for MkDocs, which takes only docs/. Each file that a page links to outside it becomes a page of the site."""

import os
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
OUTSIDE_LINK = re.compile(r"\]\(\.\./([^)#]+)")
LANGUAGES = {".cpp": "cpp", ".py": "python"}


def page_name(path: str) -> str:
    return f"repository/{path.removesuffix('.md')}.md"


def page_text(path: str) -> str:
    text = (ROOT / path).read_text(encoding="utf-8")
    if path.endswith(".md"):
        manual = os.path.relpath(".", Path(page_name(path)).parent)
        return re.sub(r"\]\((\.\./)*docs/", f"]({manual}/", text)
    return f"# `{path}`\n\n````{LANGUAGES.get(Path(path).suffix, 'text')}\n{text}````\n"


def on_files(files: Files, config: Any) -> Files:
    linked = {path for page in files.documentation_pages() for path in OUTSIDE_LINK.findall(page.content_string)}
    for path in sorted(linked):
        if (ROOT / path).is_file():  # Otherwise MkDocs reports the broken link.
            files.append(File.generated(config, page_name(path), content=page_text(path)))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.generated_by:
        return markdown
    return OUTSIDE_LINK.sub(lambda link: f"]({page_name(link[1])}", markdown)
