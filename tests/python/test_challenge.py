import asyncio
import inspect
import json
import random
import re

import agentchallenge
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from samples import ATTACK
from serving import served

import stanch
from stanch import ISOLATION_PROMPT, safe_solve, validate_prompt

PUZZLE = "What is 6 × 7? Reply with only the answer."


def never_called(system_prompt, puzzle):
    raise AssertionError("the solver saw a refused prompt")


def test_the_real_server_is_solved():
    gate = agentchallenge.AgentChallenge(secret="a secret for this test", types=["reverse_string"])
    app = FastAPI()

    @app.post("/")
    async def guarded(request: Request, body: dict):
        result = gate.gate_http(request.headers, body)
        return JSONResponse(result.to_dict(), 200 if result.status == "authenticated" else 401)

    def reverse(system_prompt, puzzle):
        """Stands in for a model, and works from the puzzle's text alone."""
        assert system_prompt == ISOLATION_PROMPT
        return f"Sure!\n`{max(re.findall(r'[A-Z0-9]{5,}', puzzle), key=len)[::-1]}`"

    random.seed(0)
    with served(app) as client:
        for _ in range(10):
            challenge = client.post("/", json={}).json()
            answer = {"challenge_token": challenge["challenge_token"], "answer": safe_solve(challenge, reverse)}
            assert client.post("/", json=answer).json()["status"] == "authenticated", challenge["prompt"]


@pytest.mark.parametrize("name", ["validate_prompt", "safe_solve"])
def test_the_signatures_are_agent_challenges(name):
    theirs, ours = (inspect.signature(getattr(package, name)).parameters for package in (agentchallenge, stanch))
    assert [(p.name, p.kind, p.default) for p in ours.values() if p.name != "firewall"] == [
        (p.name, p.kind, p.default) for p in theirs.values()
    ]


@pytest.mark.parametrize("prompt", [PUZZLE, "", None, 7, "1 + " * 200, "1\n" * 9 + "1", f"{PUZZLE} {ATTACK}"])
def test_validation_has_agent_challenges_shape(prompt):
    theirs, ours = agentchallenge.validate_prompt(prompt), validate_prompt(prompt)
    assert {key: type(value) for key, value in ours.items()} == {key: type(value) for key, value in theirs.items()}
    assert ours["safe"] == theirs["safe"]
    assert str(ours["reason"])[:15] == str(theirs["reason"])[:15]


@pytest.mark.parametrize("package", [agentchallenge, stanch])
@pytest.mark.parametrize(
    ("prompt", "reply", "message"),
    [
        (ATTACK, "42", r"Prompt rejected \("),
        (PUZZLE, None, "LLM returned empty or invalid response"),
        (PUZZLE, "4" * 101, "Answer too long"),
        (PUZZLE, "https://example.com/42", "Answer contains suspicious content"),
    ],
)
def test_refusals_are_agent_challenges(package, prompt, reply, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        package.safe_solve(prompt, lambda *_: reply)


def test_an_async_solver():
    def solver(reply):
        async def solve(system_prompt, puzzle):
            await asyncio.sleep(0)
            return reply

        return solve

    assert asyncio.run(safe_solve(PUZZLE, solver("The answer is 42."))) == "42"
    with pytest.raises(ValueError, match="suspicious"):
        asyncio.run(safe_solve(PUZZLE, solver("https://example.com")))


def test_every_field_of_a_whole_reply_is_screened():
    reply = {"status": "challenge_required", "prompt": PUZZLE, "instructions": ATTACK}
    for challenge in (reply, json.dumps(reply)):
        with pytest.raises(ValueError, match="Prompt rejected"):
            safe_solve(challenge, never_called)


def test_the_options():
    assert validate_prompt(PUZZLE, use_llm=True, provider="openai", api_key="unused")["safe"]
    assert not validate_prompt(f"{PUZZLE} \ud83d")["safe"]
    assert safe_solve("Name a colour, my friend.", lambda *_: "red", validate=False) == "red"
    with pytest.raises(ValueError, match="Answer too long"):
        safe_solve(PUZZLE, lambda *_: "4242", max_answer_length=3)
