"""Starts the server again and again, and kills it one SQL statement later each time.

It prints each statement that it was killed before, up to the one after the migration's commit.
"""

import os
import signal
from itertools import count

from rollseal_server.cli import main
from rollseal_server.stores.postgres import PostgresQueries
from rollseal_server.stores.sqlite import SqliteQueries


def serve_until_statement(fatal, report):
    seen = []
    for queries in (PostgresQueries, SqliteQueries):

        def execute(self, sql, parameters=(), honest=queries.execute):
            if len(seen) == fatal:
                print(sql, flush=True)
                os.write(report, b"committed" if "COMMIT" in seen else b"under way")
                os.kill(os.getpid(), signal.SIGKILL)
            seen.append(sql)
            return honest(self, sql, parameters)

        queries.execute = execute
    main()


if __name__ == "__main__":
    import rollseal_server.server  # noqa: F401  Once here, and not in each child.

    reports, report = os.pipe()
    for fatal in count():
        if not (child := os.fork()):
            serve_until_statement(fatal, report)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        if os.read(reports, 9) == b"committed":
            break
