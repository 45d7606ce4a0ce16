"""The steps of a batch at which a test may strike: its commits, and its requests that fetch or change a file."""

import os
import re
import signal
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from dbt.adapters.sql.connections import SQLConnectionManager
from paramiko import SFTPClient, sftp
from s3fs import S3FileSystem

from dqrun._cli import main
from dqrun._ledger.macros import Macros

_SFTP_REQUESTS = {sftp.CMD_OPEN: "open", sftp.CMD_EXTENDED: "rename", sftp.CMD_REMOVE: "remove"}
_S3_REQUESTS = ("get_object", "put_object", "delete_object")


@contextmanager
def watched_steps(chosen=None, before=lambda: None, after=lambda: None, at_once=False):
    """Gives the names of the steps since a batch was opened, or `at_once`. `chosen` is the index to strike at."""
    steps, opened = [], [True] if at_once else []

    @contextmanager
    def step(name):
        if not (name and opened):
            yield
            return
        steps.append(name)
        is_chosen = len(steps) - 1 == chosen
        if is_chosen:
            before()
        yield
        if is_chosen:
            after()

    def open_batches(*arguments, real=Macros.open_batches):
        opened.append(True)
        return real(*arguments)

    def add_query(connections, sql, *more, real=SQLConnectionManager.add_query, **keywords):
        with step(re.search(r"(?im)^commit\b", sql) and "commit"):
            return real(connections, sql, *more, **keywords)

    def ask_sftp(client, kind, *more, real=SFTPClient._request):
        with step(_SFTP_REQUESTS.get(kind)):
            return real(client, kind, *more)

    async def ask_s3(files, method, *more, real=S3FileSystem._call_s3, **keywords):
        with step(method in _S3_REQUESTS and method):
            return await real(files, method, *more, **keywords)

    with ExitStack() as patches:
        patches.enter_context(patch.object(Macros, "open_batches", open_batches))
        patches.enter_context(patch.object(SQLConnectionManager, "add_query", add_query))
        patches.enter_context(patch.object(SFTPClient, "_request", ask_sftp))
        patches.enter_context(patch.object(S3FileSystem, "_call_s3", ask_s3))
        yield steps


def run_and_die_after(step):
    with watched_steps(step, after=lambda: os.kill(os.getpid(), signal.SIGKILL)):
        main(["run"])
