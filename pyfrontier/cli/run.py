"""One command, from its arguments to what it prints and saves."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

import pyfrontier as pf
from pyfrontier.cli.advice import in_command_terms
from pyfrontier.cli.parser import OF_BOOTSTRAP, SHARED, make_parser
from pyfrontier.cli.table import FILE_OPTIONS, read_table
from pyfrontier.core.errors import FileError, OptionError
from pyfrontier.report import Summary, export
from pyfrontier.report.pages import report_destination
from pyfrontier.report.result import save_table
from pyfrontier.report.web_page import picture_bytes

PICTURES = (".png", ".pdf", ".svg")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a letter must not cost the run
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            print(Job.of(vars(make_parser().parse_args(arguments))).run(), flush=True)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (pf.FrontierError, OSError, MemoryError) as error:
            _say(f"error: {error}")
            return 1
        except KeyboardInterrupt:
            _say("interrupted")
            return 130
    return 0


def _say(message: str) -> None:
    print("pyfrontier:", in_command_terms(" ".join(message.splitlines())), file=sys.stderr)


@dataclass
class Job:
    """A command's arguments, sorted by what they are for."""

    function: Any
    options: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, str] = field(default_factory=dict)
    resampling: dict[str, Any] = field(default_factory=dict)
    file: Path | None = None
    output: Path | None = None
    plot: Path | None = None
    pages: Path | None = None
    predict: Path | None = None
    table: str | None = None
    unit: str | None = None
    ddf: Any = None
    no_interval: bool = False

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "Job":
        job = cls(arguments.pop("function"))
        for name, value in arguments.items():
            if name == "bootstrap":
                job.resampling["replications"] = value
            elif name.startswith(OF_BOOTSTRAP):
                job.resampling[name.removeprefix(OF_BOOTSTRAP)] = value
            elif name in FILE_OPTIONS:
                job.reading[name] = value
            elif name in vars(job):
                setattr(job, name, value)
            else:
                job.options[name] = value
        return job

    def run(self) -> str:
        """Do the work and write the files. Returns what to print."""
        self._check()
        data = {} if self.file is None else {"data": read_table(self.file, self.reading, self.options)}
        fit = self.function(**self.options, **data)
        if isinstance(fit, pd.DataFrame):
            return self._give_table("data", fit, Summary("Data", {}))
        bootstrap = self._bootstrap(fit)
        intervals = not self.no_interval and (bootstrap or True)
        if self.pages is not None:
            fit.report(bootstrap=intervals).save(self.pages)
        if self.plot is not None:
            export.write(self.plot, picture_bytes((bootstrap or fit).plot, self.plot.suffix.lower())[0])
        if self.unit is not None:
            return self._give_report(fit.report(self.unit, bootstrap=intervals))
        if bootstrap is None and (self.predict is not None or self.ddf is not None):
            return self._give_distances(fit)
        result = bootstrap or fit
        if self.table is not None:
            return self._give_table(self.table, result.tables(self.table)[self.table], result.summary())
        if self.output is not None:
            result.save(self.output)
        if bootstrap is None or self.ddf is not None:  # the fit's summary has the distances of another direction
            return _text(result.summary())
        return "\n\n".join(_text(each.summary()) for each in (fit, bootstrap))

    def _check(self) -> None:
        """Before any work is done."""
        chosen = [f"--{name}" for name in ("unit", "table") if getattr(self, name) is not None]
        chosen += ["--predict or --ddf"] if self.predict is not None or self.ddf is not None else []
        if len(chosen) > 1:
            raise OptionError(f"Only one thing can be shown. Choose between {chosen[0]} and {chosen[1]}.")
        if self.resampling and self.predict is not None:
            raise OptionError("The bootstrap serves the fit's own units. Choose between it and --predict.")
        if self.resampling and self.ddf is not None:
            self.resampling["direction"] = self.ddf
        if self.output is not None:
            self.output = export.destination(self.output) if self.unit is None else report_destination(self.output)
        if self.plot is not None:
            self.plot = export.destination(self.plot, PICTURES)
        if self.pages is not None:
            self.pages = report_destination(self.pages)
        in_use = [Path(path).expanduser() for path in (self.file, self.predict, self.options.get("checkpoint")) if path]
        for name in ("output", "plot", "pages"):
            if (written := getattr(self, name)) is not None:
                if any(_is_same_file(written, path) for path in in_use):
                    raise FileError(f"--{name} would overwrite {written}. Name another file.")
                in_use.append(written)

    def _bootstrap(self, fit: Any) -> Any:
        if not self.resampling:
            return None
        given = {name: value for name, value in self.resampling.items() if value is not None}
        return fit.bootstrap(**{name: self.options[name] for name in SHARED if name in self.options} | given)

    def _give_report(self, report: Any) -> str:
        if self.output is not None:
            report.save(self.output)
        return str(report)

    def _give_distances(self, fit: Any) -> str:
        others = None if self.predict is None else read_table(self.predict, self.reading, self.options)
        if self.ddf is None:
            return self._give_table("predictions", pd.DataFrame(fit.predict(others)), fit.summary())
        return self._give_table("distances", fit.ddf(self.ddf, others), fit.summary())

    def _give_table(self, name: str, table: pd.DataFrame, about: Summary) -> str:
        """A table is printed whole, unless it goes to a file."""
        if self.output is not None:
            save_table(self.output, name, table, about)
        return replace(about, tables={name.capitalize(): table}, notes=[]).to_text(whole=self.output is None)


def _text(summary: Summary) -> str:
    return replace(summary, notes=[in_command_terms(note) for note in summary.notes]).to_text()


def _is_same_file(first: Path, second: Path) -> bool:
    are_linked = first.exists() and second.exists() and first.samefile(second)
    return are_linked or first.resolve() == second.resolve()
