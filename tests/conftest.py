import gc
import os
from functools import cache
from pathlib import Path

import parsedatetime
import pytest
from support.project import Project
from support.spark import SparkOverThrift, SparkWarehouse, start_spark, thrift_server
from support.warehouses import DuckDBWarehouse, PostgresServer, PostgresWarehouse

from dqrun._warehouse import patches

os.environ["DO_NOT_TRACK"] = "1"
pytest_plugins = ["support.suites", "support.trino", "support.snowflake", "support.bigquery"]


@pytest.fixture(scope="session")
def quick_reparsing():
    """After any change to a project, dbt has Jinja read every macro again. Here each is read once.

    The runner's other patches stay out of `project.dbt`, so that gates are tested on dbt as users have it.
    """
    # A parse makes millions of objects, and each search for garbage goes through those of dbt itself.
    gc.set_threshold(100_000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dbt_common.clients.jinja.MacroFuzzEnvironment.parse", staticmethod(patches.syntax_tree))
        # dbt reads the source of the whole stack, which is deep under pytest, for one word of a notice.
        patch.setattr("dbt_common.behavior_flags.BehaviorFlagRendered._default_source", staticmethod(lambda: "dbt"))
        # dbt builds these tables of date words anew for every answer of the warehouse.
        patch.setattr(parsedatetime, "Constants", cache(parsedatetime.Constants))
        yield


@pytest.fixture(scope="session")
def postgres_server():
    server = PostgresServer()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def spark_session(tmp_path_factory):
    session = start_spark(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()


@pytest.fixture(scope="session")
def spark_over_thrift(spark_session, tmp_path_factory):
    with thrift_server(spark_session, tmp_path_factory.mktemp("thrift")) as port:
        yield SparkOverThrift(spark_session, port)


@pytest.fixture(scope="session")
def shared_project(request, tmp_path_factory, quick_reparsing):
    """shared_project(engine) gives that engine's project, emptied. Another `name` gives another project."""
    projects, program = {}, request.config.getoption("dbt")

    def get(engine, name="project"):
        if (engine, name) not in projects:
            folder = tmp_path_factory.mktemp(f"{engine}-{name}")
            if engine == "postgres":
                warehouse = PostgresWarehouse(request.getfixturevalue("postgres_server"), name)
            elif engine == "spark":
                warehouse = SparkWarehouse(request.getfixturevalue("spark_session"))
            elif engine == "thrift":
                warehouse = request.getfixturevalue("spark_over_thrift")
            elif engine == "duckdb":
                warehouse = DuckDBWarehouse(folder)
            else:
                warehouse = request.getfixturevalue(f"{engine}_warehouse")
            projects[engine, name] = Project(folder, warehouse, program and Path(program).absolute())
        return projects[engine, name].reset()

    return get


@pytest.fixture
def project(shared_project, engine):
    return shared_project(engine)


@pytest.fixture
def duckdb_project(shared_project):
    """For behaviour in which the engine plays no part."""
    return shared_project("duckdb")


@pytest.fixture
def postgres_project(shared_project):
    return shared_project("postgres")
