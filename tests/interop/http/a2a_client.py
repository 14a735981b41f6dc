"""Has the official A2A client read the card of `kbdb serve` and send it two tasks."""

import asyncio
import os
import sys

import httpx
from a2a.client import A2ACardResolver, ClientConfig, create_client
from a2a.types import AgentCard, Message, Part, Role, SendMessageRequest


async def ask(card: AgentCard, http: httpx.AsyncClient, task: str) -> Message:
    client = await create_client(card, ClientConfig(httpx_client=http))
    message = Message(message_id="m", role=Role.ROLE_USER, parts=[Part(text=task)])
    [answer] = [it async for it in client.send_message(SendMessageRequest(message=message))]
    assert answer.message.role == Role.ROLE_AGENT, answer
    return answer.message


async def main(url: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['KBDB_TOKEN']}"}
    async with httpx.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
        card = await A2ACardResolver(http, url).get_agent_card()
        assert "tidy" in [skill.id for skill in card.skills], card
        assert card.security_schemes["token"].http_auth_security_scheme.scheme == "Bearer"
        assert [it.protocol_version for it in card.supported_interfaces] == ["1.0", "0.3"]
        # The client speaks the newest version that is left on the card.
        while card.supported_interfaces:
            answer = await ask(card, http, "sort the imports of this module")
            assert "Put the standard library first." in answer.parts[0].text, answer
            declined = await ask(card, http, "book a flight to Lisbon")
            assert declined.parts[1].data.struct_value["accepted"] is False, declined
            print(f"A2A {card.supported_interfaces[0].protocol_version}: answered")
            del card.supported_interfaces[0]


asyncio.run(main(sys.argv[1]))
