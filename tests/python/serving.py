"""Runs an ASGI application under uvicorn on loopback."""

import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn


@contextmanager
def served(app):
    """Yields a client for `app`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
