"""Rewrite the list of commands in docs/command-line.md from the programs: `python packaging/list_commands.py`."""

import re
from collections.abc import Iterator
from pathlib import Path

from typer import Context
from typer.core import TyperArgument, TyperGroup, TyperOption
from typer.main import get_command

from herbscan.appliance import cli as bench
from herbscan.training import cli as trainer

PAGE = Path(__file__).parents[1] / "docs" / "command-line.md"
MARK = "<!-- packaging/list_commands.py writes the rest of this page. -->\n"
# A command that has all the options of a set shows the set's name in their place.
OPTION_SETS = {
    "bench": ["--instrument", "--method", "--lab", "--user"],
    "lab": ["--lab", "--user"],
    "columns": ["--reference", "--origin", "--content", "--group", "--preset", "--config", "--exclude"],
    "reading": ["--encoding", "--unit", "--signal", "--id-column", "--decimal", "--layout", "--sheet"],
}


def below(context: Context, name: str) -> Context:
    command = context.command.get_command(context, name)
    return Context(command, parent=context, info_name=name)


def option_text(option: TyperOption, context: Context) -> str:
    """Such as `-o OUT.pdf`, or `--format csv|json`."""
    name = min(option.opts, key=len)
    if option.is_flag:
        return name
    value = option.get_help_record(context)[0].split()[-1]
    return f"{name} {option.metavar or re.sub(r'^<list|[][<>]', '', value)}"


def row(context: Context) -> str:
    parameters = context.command.params
    options = {own.opts[0]: own for own in parameters if isinstance(own, TyperOption) and not own.hidden}
    usage = [own.info_name for own in (context.parent, context) if own.parent]
    usage += [own.metavar or own.name.upper() for own in parameters if isinstance(own, TyperArgument)]
    usage += [option_text(own, context) for own in options.values() if own.required]
    sets = []
    for title, names in OPTION_SETS.items():
        if options.keys() >= set(names):
            options = {name: own for name, own in options.items() if name not in names}
            sets.append(f"*{title}*")
    optional = [f"`{option_text(own, context)}`" for own in options.values() if not own.required]
    cells = f"`{' '.join(usage)}`", " ".join(context.command.help.split()), ", ".join(optional + sets)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def rows(context: Context) -> Iterator[str]:
    command = context.command
    if not isinstance(command, TyperGroup) or command.invoke_without_command:
        yield row(context)
    if isinstance(command, TyperGroup):
        for name in command.list_commands(context):
            yield from rows(below(context, name))


def section(title: str, context: Context, names: list[str]) -> str:
    lines = [line for name in names for line in rows(below(context, name))]
    return "\n".join(
        [f"## {title}", "", f"| `{context.info_name} …` | What it does | Options |", "|---|---|---|", *lines]
    )


def page() -> str:
    """The page as it should be: its own text down to the mark, then the commands."""
    herbscan = Context(get_command(bench.app), info_name="herbscan")
    train = Context(get_command(trainer.app), info_name="herbscan-train")
    sections = [
        section(title, herbscan, [place.partition(":")[2] for place in places])
        for title, places in bench.SECTIONS.items()
    ]
    sections.append(section("Build methods", train, train.command.list_commands(train)))
    conventions, _commands = PAGE.read_text("utf-8").split(MARK)
    return conventions + MARK + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
