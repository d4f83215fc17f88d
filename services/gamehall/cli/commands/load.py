"""`gamehall load`."""

import asyncio
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(load)


def load(
    url: Annotated[str, typer.Argument(help="Your own gateway.")] = "http://127.0.0.1:8080",
    game: Annotated[str, typer.Option(help="The game to play.")] = "battleship",
    matches: Annotated[
        int, typer.Option(min=1, max=10_000, help="Matches at once; players, in a game with standing tables.")
    ] = 50,
    seconds: Annotated[float, typer.Option(min=1, max=3600, help="How long to play.")] = 10,
    rate: Annotated[
        float | None, typer.Option(min=1, help="Moves per second in all.", show_default="as fast as it answers")
    ] = None,
) -> None:
    """Play random games against a gateway, to size a deployment. The matches are stored like any others."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from gamehall.cli.load import Load, Report

    def summary(report: Report) -> str:
        latency = f"p50 {report.percentile_ms(50):.1f} ms, p99 {report.percentile_ms(99):.1f} ms"
        return f"{report.moves_per_second:,.0f} moves/s, {latency}, {report.errors.total()} errors"

    console = Console(stderr=True)
    columns = (BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar, printed = progress.add_task("logging in", total=seconds), 0

        def show(report: Report) -> None:
            nonlocal printed
            progress.update(bar, completed=report.seconds, description=summary(report))
            if not console.is_terminal and report.seconds >= printed + 2:
                printed = int(report.seconds)
                typer.echo(f"{printed} s: {summary(report)}", err=True)

        report = asyncio.run(Load(url, game, matches, seconds, rate).run(show))
    print(f"{report.moves:,} moves and {report.games:,} finished games in {report.seconds:.1f} s: {summary(report)}")
    for code, count in report.errors.most_common():
        advice = "; start the server with GAMEHALL_RATE_LIMITS=off" if code == "RATE_LIMITED" else ""
        print(f"  {count} of {code}{advice}")
    if report.errors:
        raise typer.Exit(1)
