"""Damage formulas and files at random. Each must give a result, or one of the package's own errors.

Usage: python benchmarks/fuzz.py [FORMULAS [FILES [SEED]]]    prints each other exception once, with its input.
"""

import io
import random
import sys
import tempfile
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import pyfrontier as pf

NAMES = ["y", "x", "z", "a b", "yield", "I", "log", "CO₂", "2019", "x.1"]
DATA = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (12, len(NAMES))), columns=NAMES).assign(g=list("abc") * 4)
FORMULAS = ["y ~ x + z", "y + bad(CO₂) ~ fixed(`a b`) + log(yield)", "y ~ . - g - x", "y ~ I(x / z + 2) | C(g) + I"]
FORMULA_PIECES = [*NAMES, *"~+-*/^:|.,()[]{}`'\"%=!<>@#$\\ \n\0019g", "bad(", "fixed(", "I(", "C(", "log(", "np.", "**"]
FORMULA_PIECES += ["1e400", " if ", " for ", "lambda", ".mean()", "None", "%in%", "poly(x, 2)", "()", "\ud800", "Q('"]
FILE_PIECES = [*',;\t|"\n\r .-%()€\0\ufeff0', "Total", "NA", "1.234", "1,5", "1e999", "9" * 30, "sep=", "#N/A", "inf"]
OPTIONS = {"header": [0, 1, 2, "1,2"], "keep": ["all", 2], "skip": [3, "doubtful"], "decimal": [",", "."]}
OPTIONS |= {"text": ["y"], "separator": [";", " "], "columns": ["A:C", "C:Z"], "encoding": ["utf-8", "utf-16"]}


def mutated(content, pieces, rng):
    """With a few stretches replaced by one of the pieces, or by another stretch."""
    for _ in range(rng.randint(1, 4)):
        start, source = rng.randint(0, len(content)), rng.randint(0, len(content))
        new = rng.choice([rng.choice(pieces), rng.choice(pieces), content[source : source + rng.randint(0, 30)]])
        content = content[:start] + new + content[start + rng.choice([0, 0, 1, 3, 20]) :]
    return content


def clean_files():
    table = DATA[["g", "y", "x", "a b"]].round(2)[:6]
    files = [table.to_csv(index=False).encode(), ("Title\n\n" + table.to_csv(sep=";", decimal=",")).encode("utf-16")]
    files += [
        table.to_csv(sep=";", decimal=",", index=False).encode(),
        table.iloc[:, 1:].to_string(header=False).encode(),
    ]
    for write in (table.to_excel, table.to_parquet, table.rename(columns={"a b": "b"}).to_stata):
        write(file := io.BytesIO())
        files.append(file.getvalue())
    return files


def damaged_file(content, rng):
    """A workbook is damaged inside its archive, or little but the archive's reader would be tried."""
    pieces = [piece.encode() for piece in FILE_PIECES] + [bytes([rng.randrange(256)])]
    if not content.startswith(b"PK"):
        return mutated(content, pieces, rng)
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        chosen = rng.choice([name for name in source.namelist() if "sheet" in name or "workbook" in name])
        for name in source.namelist():
            target.writestr(name, mutated(source.read(name), pieces, rng) if name == chosen else source.read(name))
    return file.getvalue()


def attempt(outcomes, shown, function, *arguments, **options):
    try:
        function(*arguments, **options)
        outcomes["results"] += 1
    except pf.FrontierError:
        outcomes["our errors"] += 1
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a compiled library is no Exception
        place = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        if not outcomes[fault]:
            print(f"{fault}: {str(error)[:150]!r} from {shown!r} {options}", flush=True)
        outcomes[fault] += 1


def fit(formula):
    return str(pf.second_stage(formula, DATA, replications=5) if "|" in formula else pf.dea(formula, DATA))


def main(formulas=20_000, files=10_000, seed=0):
    warnings.simplefilter("ignore")
    rng, outcomes = random.Random(seed), Counter()
    for _ in range(formulas):
        formula = mutated(rng.choice(FORMULAS), FORMULA_PIECES, rng)
        attempt(outcomes, formula, fit, formula)
    print("formulas:", dict(outcomes))
    outcomes, clean = Counter(), clean_files()
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(files):
            (path := Path(folder, "data")).write_bytes(content := damaged_file(rng.choice(clean), rng))
            options = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.06}
            attempt(outcomes, content[:300], pf.read, path, **options)
    print("files:", dict(outcomes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
