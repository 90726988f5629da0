"""Finds English that would reach a reader without passing through `_`."""

import ast
import re
from pathlib import Path

import herbscan

SOURCES = sorted(path for root in herbscan.__path__ for path in Path(root).rglob("*.py"))
MARKS = {"_", "N_"}
TELLING = {"warn", "print", "echo", "prompt", "BadParameter"}
NOT_SHOWN = {
    "setObjectName",
    "setStyleSheet",
    "setProperty",
    "QKeySequence",
    "QShortcut",
    "QFont",
    "TypeVar",
    "setStyle",
}
WORDS = re.compile(r"[A-Za-z]{2,}[,.:;]? +[A-Za-z]{2,}|^[A-Z][a-z]+[.:]? |[a-z]{3,}\.$")
MARKUP = re.compile(r"<[^>]*>|&\w+;")
CAPTION = re.compile(r"^\W*[A-Z][A-Za-z]+\b")
NOT_PROSE = re.compile(
    r"font-\w+:|background:|^color:"  # styles
    r"|\bSans\b|^Segoe|^WenQuanYi"  # fonts
    r"|^(Ctrl|Alt|Shift)\+\S+$|^(Esc|Escape|Return|Enter|Up|Down)$"  # keys
    r"|^([A-Z][a-z]+){2,}$|^as is$|^SIMULATED-$"  # classes, a basis's code and a file's prefix
    r"|^((HPLC|LIMS|NFKC|PDF|CSV|JSON|Excel)( \(\*\.\w+\))?(;;)?)+$"  # the same in Chinese
)


def name_of(callee):
    return getattr(callee, "id", None) or getattr(callee, "attr", None)


def error_classes(trees):
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    names = {"HerbscanError"}
    while more := {own.name for own in classes if names & set(map(name_of, own.bases))} - names:
        names |= more
    return names


def unmarked(tree, errors, *, is_window):
    """Lines and texts. The window's code hands text on through helpers of its own, so there every literal counts."""
    found = []

    def visit(node, is_shown, in_error):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            text = MARKUP.sub("", _text(node))
            is_prose = WORDS.search(text) or (is_window and CAPTION.search(text))
            if is_shown and is_prose and not NOT_PROSE.search(text):
                found.append((node.lineno, text))
            children = [part.value for part in getattr(node, "values", ()) if isinstance(part, ast.FormattedValue)]
        elif isinstance(node, ast.Call):
            name, children = name_of(node.func), [node.func, *node.args, *node.keywords]
            if name in NOT_SHOWN:
                return
            if name in MARKS and isinstance(node.args[0], ast.Constant):
                children = node.keywords
            is_warning = name in ("append", "extend") and "warnings" in ast.unparse(node.func)
            is_shown |= name in errors | TELLING | MARKS or is_warning or (in_error and name == "__init__")
        elif isinstance(node, ast.Compare) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            return
        else:
            in_error |= isinstance(node, ast.ClassDef) and node.name in errors
            types = getattr(node, "annotation", None), getattr(node, "returns", None)
            children = [child for child in ast.iter_child_nodes(node) if child not in types]
        for child in children:
            visit(child, is_shown, in_error)

    visit(tree, is_window, False)
    return found


def _text(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return node.value if isinstance(node.value, str) else ""
