"""Calls every method that the guide says works, through the client from PyPI."""

import asyncio
import os

from mem0 import AsyncMemoryClient, MemoryClient
from mem0.client.types import AddMemoryOptions, DeleteAllMemoryOptions
from mem0.exceptions import MemoryNotFoundError, ValidationError

server = {"api_key": os.environ["MEMORY_SODA_API_KEY"], "host": os.environ["MEMORY_SODA_BASE_URL"]}
client = MemoryClient(**server)
user = "py/thon ü"
filters = {"user_id": user}


def texts():
    return sorted(memory["memory"] for memory in client.get_all(filters=filters)["results"])


def refusal(kind, call):
    try:
        call()
    except kind as error:
        return str(error)
    raise AssertionError("It was not refused.")


said = "I'm a vegetarian and allergic to nuts."
client.add([{"role": "user", "content": said}, {"role": "assistant", "content": "Your dietary needs are noted."}], user_id=user)
[found] = client.search("What are my dietary restrictions?", filters=filters)["results"]
assert (found["memory"], found["user_id"]) == (said, user) and found["score"] > 0, found
assert texts() == [said] and client.get(found["id"])["memory"] == said
assert asyncio.run(AsyncMemoryClient(**server).get(found["id"]))["memory"] == said

client.update(found["id"], text="Is a vegan", metadata={"by": "hand"})
assert [(step["event"], step["new_memory"]) for step in client.history(found["id"])] == [("ADD", said), ("UPDATE", "Is a vegan")]
client.delete(found["id"])
assert texts() == [] and refusal(MemoryNotFoundError, lambda: client.get(found["id"]))

ids = [client.add(text, AddMemoryOptions(filters=filters, infer=False), run_id=text)["results"][0]["id"] for text in "abcd"]
assert client.get_all(filters=filters, page=2, page_size=3)["results"][0]["memory"] == "a"
client.batch_update([{"memory_id": ids[0], "text": "A"}])
client.batch_delete([{"memory_id": ids[1]}])
assert "user_id" in refusal(ValidationError, client.delete_all)
client.delete_all(DeleteAllMemoryOptions(filters={**filters, "run_id": "c"}))
assert texts() == ["A", "d"]
client.delete_users(run_id="d")
assert texts() == ["A"]
assert "categories" in refusal(ValidationError, lambda: client.search("a", filters=filters, categories=["food"]))
assert "projects" in refusal(ValidationError, client.project.get)

assert {"type": "user", "name": user}.items() <= client.users()["results"][0].items()
client.add("Be brief.", agent_id="desk")
client.reset()
assert client.users()["count"] == 0
print("Done.")
