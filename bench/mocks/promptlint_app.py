"""FastAPI with promptlint's middleware, and a handler that does nothing."""

from fastapi import FastAPI, Response
from promptlint import Firewall
from promptlint.middleware.fastapi import PromptlintMiddleware

app = FastAPI()
app.add_middleware(PromptlintMiddleware, firewall=Firewall(mode="block"))


@app.post("/v1/chat/completions")
async def complete() -> Response:
    return Response("{}", media_type="application/json")
