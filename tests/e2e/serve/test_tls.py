"""The proxy before an upstream that speaks TLS, as every provider does."""

import ssl
import subprocess
import threading
from contextlib import suppress

import httpx
import pytest
from mock_llm import TEXT, MockLlm


class TlsLlm(MockLlm):
    def __init__(self, certificate, key):
        super().__init__()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")

    def shutdown_request(self, request):
        # A reply ends with its connection, and without TLS's own goodbye it counts as cut off.
        with suppress(OSError):
            request.unwrap()
        super().shutdown_request(request)


def make_certificate(path):
    """Writes a self-signed certificate for 127.0.0.1, and gives the path of its key."""
    key = path.with_suffix(".key")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=mock"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    subprocess.run([*request.split(), *extensions.split(), "-keyout", key, "-out", path], check=True)
    return key


@pytest.mark.parametrize(("trusted", "status", "forwarded"), [("mock.pem", 200, 1), ("other.pem", 502, 0)])
def test_the_upstreams_certificate_is_checked(start_stanch, tmp_path, trusted, status, forwarded):
    make_certificate(tmp_path / "other.pem")
    with TlsLlm(tmp_path / "mock.pem", make_certificate(tmp_path / "mock.pem")) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        stanch = start_stanch(upstream=model.url, SSL_CERT_FILE=tmp_path / trusted)
        body = {"messages": [{"role": "user", "content": "Hello"}]}
        reply = httpx.post(f"{stanch.url}/v1/chat/completions", json=body, trust_env=False, timeout=60)
        model.shutdown()
    assert (reply.status_code, len(model.requests), TEXT in reply.text) == (status, forwarded, bool(forwarded))
