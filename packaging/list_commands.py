"""Rewrite the list of commands in docs/command-line.md from the programs: `python packaging/list_commands.py`."""

import re
from collections.abc import Iterator
from pathlib import Path

from typer import Context
from typer.core import TyperArgument, TyperGroup, TyperOption
from typer.main import get_command

from herbscan.appliance import cli as appliance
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


def subcommand(context: Context, name: str) -> Context:
    command = context.command.get_command(context, name)
    return Context(command, parent=context, info_name=name)


def option_text(option: TyperOption, context: Context) -> str:
    """Write an option with its value, as in `-o OUT.pdf` or `--format csv|json`."""
    name = min(option.opts, key=len)
    if option.is_flag:
        return name
    value = option.get_help_record(context)[0].split()[-1]
    return f"{name} {option.metavar or re.sub(r'^<list|[][<>]', '', value)}"


def row(context: Context) -> str:
    """Write one command as a row of a Markdown table: usage, help and options."""
    parameters = context.command.params
    options = {
        parameter.opts[0]: parameter
        for parameter in parameters
        if isinstance(parameter, TyperOption) and not parameter.hidden
    }
    usage = [level.info_name for level in (context.parent, context) if level.parent]
    usage += [
        parameter.metavar or parameter.name.upper() for parameter in parameters if isinstance(parameter, TyperArgument)
    ]
    usage += [option_text(parameter, context) for parameter in options.values() if parameter.required]
    sets = []
    for title, names in OPTION_SETS.items():
        if options.keys() >= set(names):
            options = {name: parameter for name, parameter in options.items() if name not in names}
            sets.append(f"*{title}*")
    optional = [f"`{option_text(parameter, context)}`" for parameter in options.values() if not parameter.required]
    first_sentence = " ".join(context.command.help.split()).partition(". ")[0].removesuffix(".")
    cells = f"`{' '.join(usage)}`", first_sentence, ", ".join(optional + sets)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def rows(context: Context) -> Iterator[str]:
    command = context.command
    if not isinstance(command, TyperGroup) or command.invoke_without_command:
        yield row(context)
    if isinstance(command, TyperGroup):
        for name in command.list_commands(context):
            yield from rows(subcommand(context, name))


def table(context: Context, sections: dict[str, list[str]]) -> str:
    """Write a program's commands as one table, with each section's title in a row of its own."""
    lines = [f"| `{context.info_name} …` | What it does | Options |", "|---|---|---|"]
    for title, names in sections.items():
        lines.append(f"| **{title}** | | |")
        lines += [line for name in names for line in rows(subcommand(context, name))]
    return "\n".join(lines)


def page() -> str:
    """Build the page: its own text down to the mark, then the commands."""
    herbscan = Context(get_command(appliance.app), info_name="herbscan")
    train = Context(get_command(trainer.app), info_name="herbscan-train")
    sections = {
        title: [location.partition(":")[2] for location in locations] for title, locations in appliance.SECTIONS.items()
    }
    tables = table(herbscan, sections), table(train, {"Build methods": train.command.list_commands(train)})
    conventions, _commands = PAGE.read_text("utf-8").split(MARK)
    return conventions + MARK + "\n" + "\n\n".join(tables) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
