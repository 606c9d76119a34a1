"""`eqa cache`: see and clear what model calls have left on disk."""

import json
from typing import Annotated

import typer


def _show(
    context: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show where the call cache is, and its size."""
    if context.invoked_subcommand:
        return
    from express_eqa.models.cache import CallCache, calls_folder

    entries = CallCache(calls_folder()).entries()
    size = sum(entry.size for entry in entries)
    if as_json:
        print(json.dumps({"folder": str(calls_folder()), "entries": len(entries), "bytes": size}))
    else:
        print(f"{calls_folder()}: {len(entries):,} entries, {size / 1e6:,.1f} MB.")
        print("models.cache_limit bounds it, and `eqa cache clear` empties it.")


def _clear(
    frames: Annotated[
        bool, typer.Option("--frames", help="Only frames' embeddings. Replies, paid for perhaps, stay.")
    ] = False,
) -> None:
    """Remove the cached model calls. Weights, navmeshes and runs stay."""
    from express_eqa.models.cache import CallCache, calls_folder

    removed = CallCache(calls_folder()).clear(only_frames=frames)
    print(f"Removed {len(removed):,} entries, {sum(entry.size for entry in removed) / 1e6:,.1f} MB.")


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Show the size of the call cache, or clear it.")
    group.callback(invoke_without_command=True)(_show)
    group.command("show")(_show)
    group.command("clear")(_clear)
    app.add_typer(group, name="cache")
