"""Ask Weka's J48 for its predictions and its build time. It needs Java and Weka (`apt install weka`).

Run as a script, it rewrites tests/answers/j48.json, so that the tests need neither.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import pyfrontier as pf

sys.path.append(str(Path(__file__).parents[1]))  # for the data that the tests define
from tests.tree.problems import problems

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
ANSWERS = Path(__file__).parents[1] / "tests" / "answers" / "j48.json"


def write_arff(path, table, labels, levels):
    lines = ["@relation units"]
    for k, name in enumerate(table):
        lines.append(f"@attribute a{k} " + ("{" + ",".join(levels[name]) + "}" if name in levels else "numeric"))
    lines += ["@attribute class {" + ",".join(map(str, range(1, 11))) + "}", "@data"]
    rows = table.assign(label=labels).to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*lines, rows]))


def run_j48(train, labels, test, *arguments):
    levels = {name: sorted(column.dropna().unique()) for name, column in train.items() if column.dtype.kind not in "fi"}
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.arff"), Path(folder, "test.arff")
        write_arff(files[0], train, labels, levels)
        write_arff(files[1], test, 1, levels)
        java = ["java", "-Xmx4g", "-Xss64m", "-cp", JAR, "weka.classifiers.trees.J48", "-t", files[0], "-T", files[1]]
        return subprocess.run([*java, *arguments], capture_output=True, text=True, check=True).stdout


def build_seconds(train, labels):
    return float(re.search(r"Time taken to build model: ([\d.]+)", run_j48(train, labels, train[:10]))[1])


def predictions(formula, data, training, options):
    outputs, inputs, *context = (re.findall(r"\w+", part) for part in re.split("[~|]", formula))
    table = data[inputs + outputs + (context[0] if context else [])]
    scores = pf.dea(formula.split("|")[0], data[training], rts="crs").efficiency
    labels = np.ceil(10 * scores.round(9)).clip(1, 10).astype(int)
    settings = "-C", str(options.get("confidence", 0.25)), "-M", str(options.get("min_leaf", 2))
    printed = run_j48(table[training], labels, table, "-p", "0", *settings)
    return [int(label) for label in re.findall(r"^\s*\d+\s+\d+:\d+\s+\d+:(\d+)", printed, re.MULTILINE)]


if __name__ == "__main__":
    lines = [f'"{name}": {json.dumps(predictions(*problem), separators=(",", ":"))}' for name, *problem in problems()]
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
