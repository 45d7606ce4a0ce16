"""A real OpenSearch of the tests' own, on loopback."""

import os
import pwd
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests
from support.warehouses import free_port


def find_home():
    if home := os.environ.get("OPENSEARCH_HOME"):
        return Path(home).resolve()
    if program := shutil.which("opensearch"):
        return Path(program).resolve().parents[1]
    raise RuntimeError("These tests need OpenSearch: export OPENSEARCH_HOME=$(.ci/install-opensearch)")


class OpenSearch:
    def __init__(self, folder):
        home, port = find_home(), free_port()
        self.url, self.log = f"http://127.0.0.1:{port}", folder / "output"
        # A copy, because it writes into its home, which this user may not own.
        shutil.copytree(
            home, folder, dirs_exist_ok=True, ignore=lambda at, _: ["data", "logs"] if Path(at) == home else []
        )
        for name in ("tmp", "logs"):
            (folder / name).mkdir(exist_ok=True)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        if (home / "plugins/opensearch-security").exists():
            settings["plugins.security.disabled"] = "true"
        (folder / "config/opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))

        environment = os.environ | {
            "OPENSEARCH_HOME": folder,
            "OPENSEARCH_PATH_CONF": folder / "config",
            "OPENSEARCH_TMPDIR": folder / "tmp",
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        conda_java = home.parents[1] / "lib/jvm"
        if conda_java.is_dir():
            environment["OPENSEARCH_JAVA_HOME"] = conda_java
        as_user = {}
        if os.geteuid() == 0:  # OpenSearch refuses to run as root.
            user = pwd.getpwnam("nobody")
            as_user = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (folder, *folder.rglob("*")):
                os.chown(path, user.pw_uid, user.pw_gid)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [folder / "bin/opensearch"], cwd=folder, env=environment, stdout=log, stderr=log, **as_user
            )

    def wait_until_ready(self):
        deadline = time.monotonic() + 600
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                if requests.get(f"{self.url}/_cluster/health?wait_for_status=yellow", timeout=60).ok:
                    return
            time.sleep(0.5)
        raise RuntimeError("OpenSearch did not start:\n" + self.log.read_text()[-1500:])

    def ask(self, method, path, body=None):
        answer = requests.request(method, f"{self.url}/{path}", json=body, timeout=120)
        assert answer.ok, answer.text
        return answer.json()

    def find(self, index, **terms):
        self.ask("POST", f"{index}/_refresh")
        query = {"bool": {"filter": [{"term": {name: value}} for name, value in terms.items()]}}
        hits = self.ask("POST", f"{index}/_search", {"size": 10000, "query": query})["hits"]["hits"]
        return [hit["_source"] for hit in hits]


@pytest.fixture(scope="session")
def opensearch():
    with tempfile.TemporaryDirectory(prefix="dqrun-opensearch-") as folder:
        server = OpenSearch(Path(folder))
        try:
            server.wait_until_ready()
            yield server
        finally:
            server.process.kill()
            server.process.wait()
