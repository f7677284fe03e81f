"""Join a module of the web folder, and all that it imports, into one script."""

import re
from graphlib import TopologicalSorter
from os.path import normpath
from pathlib import Path

_LINK = re.compile(r'^(import|export) (?:(\{[^}]*\}|\*) from )?"([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)
_DOC_COMMENT = re.compile(r"^ */\*\*[^*]*+(?:\*(?!/)[^*]*+)*+\*/\n", re.MULTILINE)
"""One that has its lines to itself. They are a third of what a phone would wait for."""


def joined(entry: Path) -> str:
    """Each module becomes a function that returns its exports, after those that it imports.

    It knows only the forms of `import` and `export` that the web folder uses, and no cycles.
    """
    sources: dict[Path, str] = {}
    imports: dict[Path, list[Path]] = {}
    waiting = [entry]
    for path in waiting:
        if path not in sources:
            sources[path] = _DOC_COMMENT.sub("", path.read_text("utf-8"))
            imports[path] = [_target(path, link) for link in _LINK.finditer(sources[path])]
            waiting += imports[path]
    order = TopologicalSorter(imports).static_order()
    names = {path: f"${number}" for number, path in enumerate(order)}
    return "".join(_wrapped(path, sources[path], names) for path in names)


def _target(path: Path, link: re.Match[str]) -> Path:
    return Path(normpath(path.parent / link[3]))


def _wrapped(path: Path, source: str, names: dict[Path, str]) -> str:
    exports = [name for _, name in _EXPORT.findall(source)]

    def relinked(link: re.Match[str]) -> str:
        verb, listed, module = link[1], link[2] or "{}", names[_target(path, link)]
        if verb == "import":
            return f"const {listed.replace(' as ', ': ')} = {module};"
        if listed == "*":
            exports.append(f"...{module}")
        for name, alias in re.findall(r"(\w+)(?: as (\w+))?", listed):
            exports.append(f"{alias or name}: {module}.{name}")
        return ""

    body = _EXPORT.sub(r"\1", _LINK.sub(relinked, source))
    if unknown := re.search(r"^(import|export)\b.*", body, re.MULTILINE):
        raise ValueError(f"{path.name} can't be joined: {unknown[0]}")
    return f"const {names[path]} = (() => {{\n{body}return {{ {', '.join(exports)} }};\n}})();\n"
