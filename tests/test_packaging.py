import configparser
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_holds_every_package():
    """The tests import from the checkout, so they would not notice one that is missing."""
    settings = configparser.ConfigParser()
    settings.read(ROOT / "setup.cfg")
    found = {".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "pyfrontier").rglob("*.py")}
    assert found <= set(settings["options"]["packages"].split())
