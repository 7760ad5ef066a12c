"""A real PostgreSQL server on loopback, which takes nothing but TLS and a password."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg2
import pytest

from tests.delivery.servers import eventually, free_port

PASSWORD = "p@ss/word#1"
CERTIFICATE = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"


@contextmanager
def postgres():
    """The URL of an empty database."""
    programs = _programs()
    owner = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL will not run as root.
    with tempfile.TemporaryDirectory(prefix="postgres-") as name:
        folder, port = Path(name), free_port()
        if owner:
            shutil.chown(folder, **owner)
        how = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **owner}
        _prepare(programs, folder, how)
        settings = "ssl=on", "fsync=off", "listen_addresses=127.0.0.1", "unix_socket_directories="
        options = [f"--{each}" for each in (*settings, f"port={port}", "shared_buffers=16MB")]
        tls = f"sslmode=verify-full&sslrootcert={folder}/data/server.crt"
        url = f"postgresql://floorwatch:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres?{tls}"
        with subprocess.Popen([programs / "postgres", "-D", "data", *options], **how) as server:
            try:
                eventually(lambda: _answers(url))
                yield url
            finally:
                server.send_signal(signal.SIGQUIT)


def new_database(url):
    """The URL of another empty database on that server."""
    name = f"test_{secrets.token_hex(6)}"
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
    return url.replace("/postgres?", f"/{name}?")


def _programs():
    debian = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    if not (initdb := shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))):
        pytest.skip("PostgreSQL is not installed")
    return Path(initdb).resolve().parent


def _prepare(programs, folder, how):
    (folder / "password").write_text(PASSWORD)
    (folder / "password").chmod(0o644)
    login = ["-U", "floorwatch", "--pwfile=password", "-A", "scram-sha-256"]
    quick = ["--no-sync", "--locale=C", "-E", "UTF8"]
    subprocess.run([programs / "initdb", "data", *login, *quick], check=True, **how)
    (folder / "data/pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", "data/server.key", "-out", "data/server.crt"]
    subprocess.run(["openssl", *CERTIFICATE.split(), *names, *files], check=True, **how)


def _answers(url):
    try:
        psycopg2.connect(url).close()
    except psycopg2.OperationalError:
        return False
    return True
