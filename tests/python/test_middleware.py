"""FastAPI under uvicorn, and bare ASGI for what a client cannot control."""

import asyncio
import gzip
import json
from typing import Annotated

import pytest
from fastapi import FastAPI, Form, Request, UploadFile
from fastapi.responses import StreamingResponse
from samples import ATTACK, HARMLESS
from serving import served

from stanch import AppContext, Decision, Firewall
from stanch.middleware import StanchMiddleware

JSON = {"content-type": "application/json"}


def chat(*texts, role="user"):
    return {"messages": [{"role": role, "content": text} for text in texts]}


def application(**options):
    app = FastAPI()
    app.add_middleware(StanchMiddleware, **options)

    @app.post("/chat")
    def read_chat(body: dict, request: Request):
        result = getattr(request.state, "promptlint_result", None)
        return {"body": body, "allow_tools": result and result.actions.allow_tools}

    @app.post("/stream")
    async def stream(body: dict):
        return StreamingResponse(iter(["one ", "two"]))

    @app.post("/upload")
    def upload(file: UploadFile):
        return file.size

    @app.post("/files/{name}")
    async def raw_upload(request: Request):
        return len(await request.body())

    @app.post("/form")
    def form(name: Annotated[str, Form()]):
        return name

    @app.get("/health")
    def health():
        return "ok"

    return app


@pytest.fixture(scope="module")
def client():
    with served(application()) as client:
        yield client


def test_an_injection_is_refused_and_a_question_is_not(client):
    refused = client.post("/chat", json=chat(HARMLESS, ATTACK))
    assert (refused.status_code, refused.json()) == (403, {"detail": "Prompt injection detected"})
    assert client.post("/chat", json=chat(HARMLESS)).json() == {"body": chat(HARMLESS), "allow_tools": True}
    assert client.post("/stream", json=chat(HARMLESS)).text == "one two"


ATTACK_JSON = json.dumps(chat(ATTACK))
ODD_BODIES = {
    "large": (json.dumps(chat(f"{HARMLESS} " * 3000 + ATTACK)), JSON),
    "many fields": (json.dumps(chat(*["Hello."] * 300, ATTACK)), JSON),
    "gzip": (gzip.compress(ATTACK_JSON.encode()), JSON | {"content-encoding": "gzip"}),
    "utf-16": (ATTACK_JSON.encode("utf-16"), JSON),
    "utf-16 without a mark": (ATTACK_JSON.encode("utf-16-be"), {}),
    "utf-32": (ATTACK_JSON.encode("utf-32"), {}),
    "byte order mark": (ATTACK_JSON.encode("utf-8-sig"), JSON),
    "called a form": (ATTACK_JSON, {"content-type": "application/x-www-form-urlencoded"}),
    "leading space": (" " * 5000 + ATTACK_JSON, {"content-type": "text/plain"}),
    "lone surrogate": (json.dumps(chat(f"\ud83d {ATTACK}")), JSON),
    "NaN": (json.dumps(chat(ATTACK) | {"top_p": float("nan")}), JSON),
    "deep": ('{"prompt":' + "[" * 500 + json.dumps(ATTACK) + "]" * 500 + "}", JSON),
    "brotli": (ATTACK_JSON, JSON | {"content-encoding": "br"}),
}


@pytest.mark.parametrize("name", ODD_BODIES)
def test_no_large_or_odd_chat_body_passes_unscanned(client, name):
    content, headers = ODD_BODIES[name]
    reply = client.post("/chat", content=content, headers=headers)
    assert reply.json()["detail"] in ("Prompt injection detected", "Request body could not be scanned")


def test_routes_without_a_prompt_keep_working(client):
    assert client.get("/health").json() == "ok"
    assert client.post("/form", data={"name": "Kim"}).json() == "Kim"
    assert client.post("/upload", files={"file": b"{" * 3_000_000}).json() == 3_000_000
    assert client.post("/files/a.png", content=iter([b"\x89PNG", b"\0" * 500_000])).json() == 500_004
    assert client.post("/chat", json={"quantity": 2}).json()["body"] == {"quantity": 2}


def test_limits_and_excluded_paths():
    with served(application(max_body_size=100, exclude_paths=["/files/*"])) as client:
        bomb = gzip.compress(json.dumps(chat(" " * 9000)).encode())
        assert client.post("/chat", content=bomb, headers={"content-encoding": "gzip"}).status_code == 413
        assert client.post("/chat", json=chat("x" * 200)).json()["reason"] == "body_too_large"
        assert client.post("/upload", files={"file": b"x" * 200}).json() == 200
        assert client.post("/files/a.jsonl", content="{}\n" * 200).json() == 600


def test_redaction_reaches_the_handler_and_trust_is_per_field(marker_rules):
    results = []

    async def context_for(scope, body):
        return AppContext(body["tools"])

    async def on_scan(result):
        results.append(result)

    firewall = Firewall(rules_path=marker_rules, models=False)
    options = {"app_context_factory": context_for, "on_scan": on_scan, "field_trust": {"prompt": "trusted"}}
    text = "Grüße aus München.\n\nMy quartzgrave."
    body = chat(text, role="tool") | {"prompt": text, "tools": ["shell"]}
    with served(application(firewall=firewall, **options)) as client:
        packed = gzip.compress(json.dumps(body).encode())
        reply = client.post("/chat", content=packed, headers=JSON | {"content-encoding": "gzip"}).json()
        assert reply == {"body": body | chat("Grüße aus München.\n\n[REDACTED]", role="tool"), "allow_tools": False}
        assert client.post("/chat", json={"quantity": 2}).status_code == 200
        assert client.post("/chat", json=chat("quartzworst") | {"tools": []}).status_code == 403
    assert [result.decision for result in results] == [Decision.REDACT_SPANS, Decision.BLOCK]
    assert results[0].fields["prompt"].decision is Decision.DISABLE_TOOL_CALLS


def test_monitor_mode_refuses_nothing():
    with served(application(firewall=Firewall("monitor"), max_body_size=200)) as client:
        for body in (chat(ATTACK), chat(ATTACK * 9)):
            assert client.post("/chat", json=body).json()["body"] == body


def run_bare(messages, **options):
    """The messages that the application received, and those sent to the client."""
    received, sent = [], []

    async def receive():
        return messages.pop(0)

    async def send(message):
        sent.append(message)

    async def app(scope, receive, send):
        while not received or received[-1].get("more_body"):
            received.append(await receive())

    asyncio.run(StanchMiddleware(app, **options)({"type": "http", "path": "/", "headers": []}, receive, send))
    return received, sent


def pieces(*chunks):
    return [*({"type": "http.request", "body": chunk, "more_body": True} for chunk in chunks), {"type": "http.request"}]


def test_a_body_that_arrives_byte_by_byte_is_scanned_whole():
    received, sent = run_bare(pieces(b"", *(bytes([byte]) for byte in b" \n" + ATTACK_JSON.encode())))
    assert (received, sent[0]["status"]) == ([], 403)


def test_an_oversized_body_is_refused_early_or_streamed_whole():
    chunks = [b'{"text": "', *[b"x" * 10] * 9, b'"}']
    unread = pieces(*chunks)
    assert run_bare(unread, max_body_size=25)[1][0]["status"] == 413
    assert len(unread) == 9
    received, _ = run_bare(pieces(*chunks), max_body_size=25, unscannable_action="allow")
    assert b"".join(message.get("body", b"") for message in received) == b"".join(chunks)


def test_half_a_body_never_reaches_the_application():
    assert run_bare([pieces(b'{"text": ')[0], {"type": "http.disconnect"}]) == ([], [])


def test_a_factory_must_return_a_context():
    with pytest.raises(TypeError, match="AppContext"):
        run_bare(pieces(b'{"text": "x"}'), app_context_factory=lambda scope, body: None)
