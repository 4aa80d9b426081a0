from tests.serve.server import serve, start, state  # noqa: F401 (fixtures)
