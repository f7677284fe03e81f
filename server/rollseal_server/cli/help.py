"""Lay out `--help` for people who don't program. Typer's own shows types, as in `<bool>`."""

from collections import defaultdict
from functools import partial
from typing import Any

from typer.core import TyperArgument, TyperGroup, TyperOption


def use_plain_help(command: Any) -> None:
    """Give this layout to a command, and to all those under it."""
    command.format_help = partial(_write_help, command)
    command.collect_usage_pieces = partial(_usage, command)
    for each in _commands_of(command).values():
        use_plain_help(each)


def _write_help(command: Any, context: Any, page: Any) -> None:
    sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, each in _commands_of(command).items():
        sections[each.rich_help_panel or "Commands"].append((name, _first_paragraph(each.help)))
    for each in _arguments_of(command):
        sections["Arguments"].append((_placeholder(each), each.help or ""))
    for each in command.get_params(context):
        if isinstance(each, TyperOption):
            sections[each.rich_help_panel or "Options"].append(
                (_flags(each, context), _about(each))
            )

    command.format_usage(context, page)
    command.format_help_text(context, page)
    for heading, rows in sections.items():
        with page.section(heading):
            page.write_dl(rows, col_max=24)
    command.format_epilog(context, page)


def _usage(command: Any, _context: Any) -> list[str]:
    if isinstance(command, TyperGroup):
        return [command.subcommand_metavar]
    words = (
        _placeholder(each) if each.required else f"[{_placeholder(each)}]"
        for each in _arguments_of(command)
    )
    return [*words, "[OPTIONS]"]


def _commands_of(command: Any) -> dict[str, Any]:
    return dict(command.commands) if isinstance(command, TyperGroup) else {}


def _arguments_of(command: Any) -> list[TyperArgument]:
    return [each for each in command.params if isinstance(each, TyperArgument)]


def _first_paragraph(text: str | None) -> str:
    return (text or "").partition("\n\n")[0]


def _placeholder(parameter: TyperArgument | TyperOption) -> str:
    return parameter.metavar or str(parameter.name).upper()


def _flags(option: TyperOption, context: Any) -> str:
    flags = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    if option.is_flag:
        return flags
    choices = option.display_type(context).strip("<>")
    return f"{flags} {choices if '|' in choices else _placeholder(option)}"


def _about(option: TyperOption) -> str:
    sentences = [option.help or ""]
    default = option.show_default if isinstance(option.show_default, str) else option.default
    if option.required:
        sentences.append("Required.")
    elif default not in (None, "") and not option.is_flag:
        sentences.append(f"By default, {default}.")
    if option.envvar:
        sentences.append(f"Or set {option.envvar}.")
    return " ".join(sentences)
