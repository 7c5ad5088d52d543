"""The commands. Each imports what it needs, so that help and mistakes answer at once."""

import io
import json
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from evofront.cli.terminal import say, show
from evofront.errors import EvofrontError, InputError, NoResultError

app = typer.Typer(
    help="Find how accurate a model of each size can be on your table.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

File = Annotated[Path, typer.Argument(help="An experiment file.", metavar="FILE.yaml")]
Folder = Annotated[Path, typer.Argument(help="A run folder.", metavar="DIR")]
Format = Annotated[Literal["table", "csv", "json"], typer.Option("--format", case_sensitive=False)]
Only = Annotated[str | None, typer.Option(help="Show only this one.", metavar="NAME")]
OnlySeed = Annotated[int | None, typer.Option(help="Show only this one.", metavar="N")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"evofront {version('evofront')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    file: File,
    out: Annotated[
        Path | None, typer.Option(help="The run folder.  [default: runs/NAME]", metavar="DIR")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Ray workers.  [default: one a core]", metavar="N")
    ] = None,
    backend: Annotated[
        Literal["auto", "local", "ray"],
        typer.Option(help="auto starts Ray once the remaining work pays for it."),
    ] = "auto",
) -> None:
    """Run an experiment, or resume it, and print its fronts."""
    from evofront import runner
    from evofront.cli.progress import Display
    from evofront.spec.reader import read_experiment

    experiment = read_experiment(file)
    folder = out or runner.default_folder(experiment)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Display() as display:
            results = runner.run(
                experiment, folder, backend=backend, workers=workers, observer=display
            )
    except KeyboardInterrupt:
        _report_interruption(folder)
        raise typer.Exit(130) from None
    from evofront.cli.summary import print_summary

    print_summary(results)
    from evofront.plots.fronts import save_fronts

    for path in save_fronts(results):
        say(f"Plot: {path}")


def _report_interruption(folder: Path) -> None:
    from evofront.analysis.results import load
    from evofront.cli.summary import print_summary

    try:
        print_summary(load(folder))
    except InputError:
        say("Interrupted before anything was recorded.")
    else:
        say(f"Interrupted. To resume: {shlex.join(['evofront', *sys.argv[1:]])}")


@app.command()
def check(file: File) -> None:
    """Say how an experiment's data is read and what would run."""
    from evofront.cli.describe import print_check
    from evofront.spec.reader import read_experiment

    print_check(read_experiment(file))


@app.command("list")
def list_(
    name: Annotated[str | None, typer.Argument(help="Show this one as YAML.")] = None,
) -> None:
    """List the optimizers, workloads and named data sets."""
    from evofront.cli import describe

    if name is None:
        describe.print_catalogue()
    else:
        describe.print_entry(name)


@app.command()
def schema() -> None:
    """Print the experiment file's JSON Schema, for editors."""
    from evofront.spec.experiment import Experiment

    print(json.dumps(Experiment.model_json_schema(), indent=1))


def _results_command(view: str, summary: str) -> None:
    @app.command(view, help=summary)
    def command(
        folder: Folder,
        format_: Format = "table",
        dataset: Only = None,
        workload: Only = None,
        optimizer: Only = None,
        seed: OnlySeed = None,
    ) -> None:
        from evofront.analysis.results import load
        from evofront.cli.formats import print_records

        results = load(folder)
        named = {"dataset": dataset, "workload": workload, "optimizer": optimizer, "seed": seed}
        scope = results.scope(**{kind: own for kind, own in named.items() if own is not None})
        frame = results.within(view, scope)
        if unfinished := int((results.searches["state"] == "unfinished").sum()):
            say(f"{unfinished} of {len(results.searches)} searches are unfinished")
        print_records(frame, format_)


_results_command("front", "Print every point of each search's front.")
_results_command("trials", "Print every evaluation.")


@app.command()
def compare(
    folder: Folder,
    format_: Annotated[
        Literal["table", "csv", "json", "markdown", "latex"],
        typer.Option("--format", case_sensitive=False),
    ] = "table",
    by: Annotated[
        Literal["hypervolume", "held_out_area", "gap", "igd_plus", "anytime", "seconds"],
        typer.Option(help="The measure to rank and test."),
    ] = "hypervolume",
) -> None:
    """Compare the optimizers, and say whether the differences are real."""
    from evofront.analysis.results import load
    from evofront.cli.comparing import print_comparison

    comparison = load(folder).compare(by)
    if not comparison.contests:
        raise NoResultError(f"nothing can be compared yet. {comparison.notes[-1]}")
    print_comparison(comparison, format_)


@app.command()
def report(
    folder: Folder,
    dataset: Annotated[
        str | None, typer.Option(help="Draw this one, in detail.", metavar="NAME")
    ] = None,
) -> None:
    """Write DIR/report.html, one page that opens offline."""
    from evofront.analysis.results import load
    from evofront.report.page import report_page

    _write(folder / "report.html", report_page(load(folder), dataset))


@app.command()
def notebook(
    folder: Folder,
    force: Annotated[bool, typer.Option("--force", help="Replace an edited notebook.")] = False,
) -> None:
    """Write DIR/analysis.ipynb, to explore the run in Jupyter."""
    from evofront.analysis.results import load
    from evofront.report.notebook import notebook_text

    path, text = folder / "analysis.ipynb", notebook_text(load(folder))
    if path.is_file() and path.read_bytes() != text.encode() and not force:
        raise InputError(f"{path} may hold your work. Move it, or replace it with --force")
    _write(path, text)


def _write(path: Path, text: str) -> None:
    try:
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    show(path)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the locale cannot spell
    try:
        app(prog_name="evofront")
    except EvofrontError as error:
        say(error)
        sys.exit(error.exit_code)
