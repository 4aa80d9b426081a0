"""Damage that SQLite itself overlooks in a file that it may neither lock nor repair."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.archives import files_of, write_archive

NAME = "ascend_pytorch_profiler_0.db"


@pytest.fixture(scope="module")
def sound(shared_job):
    return next(shared_job("--format ascend-db --strategy dp=2 --steps 2 --layers 1").rglob(NAME))


@pytest.fixture
def database(sound, tmp_path):
    (tmp_path / "rank0").mkdir()
    return shutil.copyfile(sound, tmp_path / "rank0" / NAME)


def in_place(folder):
    return folder


def gzipped(folder):
    for file in list(folder.iterdir()):
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), 1))
        file.unlink()
    return folder


def linked(folder):
    links = folder.with_name("links")
    links.mkdir()
    (links / NAME).symlink_to(folder / NAME)
    return links


def zipped(folder):
    write_archive(folder.with_suffix(".zip"), files_of(folder))
    return folder.with_suffix(".zip")


def copy_in_the_middle_of_a_change(sound, database, mode):
    live = shutil.copyfile(sound, database.parent.with_name(NAME))
    with closing(sqlite3.connect(live)) as writer:
        writer.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1")
        writer.execute("UPDATE TASK SET endNs = endNs + 1000")
        writer.execute("CREATE TABLE spilling AS SELECT zeroblob(200000)")
        if mode == "WAL":
            writer.commit()
        for file in live.parent.glob(f"{NAME}*"):
            shutil.copy(file, database.parent)


@pytest.mark.parametrize("given", [in_place, gzipped, linked, zipped])
@pytest.mark.parametrize(("mode", "cause"), [("WAL", "its -wal file"), ("DELETE", "its -journal file")])
def test_a_change_that_is_under_way(ringside, sound, database, mode, cause, given):
    copy_in_the_middle_of_a_change(sound, database, mode)
    assert cause in ringside.run("summary", given(database.parent), code=1, columns=999).stderr


def test_the_remedy_for_a_journal_works(ringside, sound, database):
    copy_in_the_middle_of_a_change(sound, database, "DELETE")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA quick_check")
    assert ringside.rows(database) == ringside.rows(sound)


def test_a_journal_that_is_done_with(ringside, sound, database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("PRAGMA journal_mode = PERSIST; CREATE TABLE more (a)")
    assert database.with_name(f"{NAME}-journal").stat().st_size
    assert ringside.rows(database) == ringside.rows(sound)


@pytest.mark.parametrize("given", [in_place, gzipped, zipped])
def test_the_end_of_the_last_page_is_missing(ringside, database, given):
    database.write_bytes(database.read_bytes()[:-100])
    assert "is cut off" in ringside.run("summary", given(database.parent), code=1).stderr


@pytest.mark.parametrize("given", [in_place, gzipped, zipped])
def test_rows_in_a_zeroed_sector(ringside, database, given):
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT pgoffset + pgsize FROM dbstat WHERE name = 'TASK' AND pagetype = 'leaf'"
        (end,) = connection.execute(query).fetchone()
    with database.open("r+b") as file:
        file.seek(end - 512)
        file.write(bytes(512))
    assert "malformed" in ringside.run("summary", given(database.parent), code=1).stderr


def test_a_virtual_table_runs_no_view(ringside, database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("""
            DROP TABLE STRING_IDS;
            CREATE VIEW endless AS WITH RECURSIVE n(rowid, id, value) AS
                (SELECT 1, 1, 'a' UNION ALL SELECT * FROM n) SELECT * FROM n;
            CREATE VIRTUAL TABLE STRING_IDS USING fts5(id, value, content = endless)""")
    assert "no such module" in ringside.run("summary", database, code=1).stderr


def test_a_gzipped_database_is_too_large_by_its_header(ringside, database):
    header = bytearray(database.read_bytes()[:4096])
    header[28:32] = (600_000).to_bytes(4, "big")
    database.write_bytes(header)
    assert "gunzip it" in ringside.run("summary", gzipped(database.parent), code=1).stderr


def test_a_path_longer_than_sqlites_own_limit(ringside, sound, tmp_path):
    deep = tmp_path.joinpath(*["folder" * 30] * 4)
    deep.mkdir(parents=True)
    assert ringside.rows(shutil.copy(sound, deep)) == ringside.rows(sound)
