import subprocess
import sys
from datetime import timedelta

import pytest

from kotonia.web import ledger
from testkit.factories import NOW

TEXT = (
    "checked_at\turl\tstatus\tverdict\torigin\n"
    "2026-11-30T09:00:00Z\thttps://a.example/1,2\t200\tok\tメモ.md\n"
    "2020-01-01\thttps://a.example/織機\t200\t捏造\tnotes.md\n"
)
SETTLED = {"https://a.example/1%2C2": "ok", "https://a.example/%E7%B9%94%E6%A9%9F": "fabricated"}
NEW = ledger.Row(NOW, "https://b.example/", 404, "fabricated")


def settled(path):
    return {url: row.verdict for url, row in ledger.settled(path, NOW).items()}


def quoted(separator):
    return "".join(separator.join(f'"{cell}"' for cell in row.split("\t")) + "\n" for row in TEXT.splitlines())


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp932")),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r", "\t\t\n\n")),
        *(quoted(separator).encode() for separator in "\t,;"),
        TEXT.replace("\t", "    ").encode(),
        TEXT.replace("2026-11-30T09:00:00Z", "2026/11/30 9:00").replace("200", "200.0").encode(),
        TEXT.rstrip().encode(),
        TEXT.encode() + "2026-11-30\thttps://c.example/\t404\t捏造".encode()[:-1],
        TEXT.encode() + b"2026-11-30\thttps://c.example/\t404\tfabri",
        TEXT.encode() + b"\0" * 50,
        TEXT.encode("utf-16") + b"2",
    ],
)
def test_a_saved_or_torn_ledger_is_read_and_only_added_to(data, tmp_path):
    path = tmp_path / "sources.tsv"
    path.write_bytes(data)
    assert settled(path) == SETTLED
    ledger.append(path, NEW, "test")
    assert path.read_bytes().startswith(data)
    assert settled(path) == SETTLED | {NEW.url: "fabricated"}


def test_only_a_later_ok_lifts_a_block(tmp_path):
    path = tmp_path / "sources.tsv"
    for days, status, verdict, expected in [
        (-3, 404, "fabricated", "fabricated"),
        (-2, None, "unverifiable", "fabricated"),
        (-9, 200, "ok", "fabricated"),
        (-1, 200, "ok", "ok"),
        (-9, 200, "fabricated", "fabricated"),
    ]:
        ledger.append(path, ledger.Row(NOW + timedelta(days), NEW.url, status, verdict), "test")
        assert settled(path) == {NEW.url: expected}


def test_an_origin_cannot_add_a_row_or_a_formula(tmp_path):
    path = tmp_path / "sources.tsv"
    ledger.append(path, NEW, "=1\n2026-12-01\thttps://c.example/\t200\tok")
    assert path.read_text().splitlines()[1].split("\t")[4].startswith("'=1 2026")
    assert list(settled(path)) == [NEW.url]
    assert path.stat().st_mode & 0o077 == 0


def test_two_writers(tmp_path):
    path = tmp_path / "sources.tsv"
    script = """import sys, datetime as d, pathlib; from kotonia.web import ledger; print(flush=True); input()
for n in range(300): ledger.append(pathlib.Path(sys.argv[1]), ledger.Row(d.datetime.now(d.UTC),
    f"https://{sys.argv[2]}.example/{n}", 404, "fabricated"), "x" * 9000)"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", script, path, "a"], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", script, path, "b"], **pipes) as other,
    ):
        for writer in (one, other):
            writer.stdout.readline()
        for writer in (one, other):
            writer.stdin.write(b"\n")
            writer.stdin.close()
    assert [line.count("\t") for line in path.read_text().splitlines()] == [4] * 601
    assert len(settled(path)) == 600
