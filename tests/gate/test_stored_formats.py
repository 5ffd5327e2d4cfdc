"""Files as version 1 of each format wrote them. Every later release must open them, so they are never regenerated."""

from pathlib import Path

PLACES = {
    "config": "polydeukes.config.yaml",
    "lock": "polydeukes.lock.yaml",
    "log": ".polydeukes/roi.log",
    "decisions": ".polydeukes/roi.log.decisions",
    "receipt": ".git/pdks/cae66941d9ef/receipts/80f894b93b13/whole/1798880679878503078",
}


def test_what_an_earlier_release_stored_still_opens(project):
    stored = Path(__file__).with_name("stored")
    project.commit({place: (stored / name).read_bytes() for name, place in PLACES.items()} | {".gitignore": ".poly*/"})
    assert "Finish it." in project.sh("pdks why")
    assert "tbd" in project.sh("pdks log")
    assert sorted(project.check({"src/a": "1\n"}).rows) == [("passed", "tbd", "src/a"), ("passed", "tested", "src/a")]
