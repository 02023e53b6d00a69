"""An ordinary LangGraph agent. It knows nothing of Delenda, and calls no model."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict):
    messages: Annotated[list[str], operator.add]


def build(checkpointer, store, think):
    """`think` stands in for the slow call to a model."""

    async def remember(state, config):
        namespace = ("memories", config["configurable"]["user_id"])
        await store.aput(namespace, str(len(state["messages"])), {"said": state["messages"][-1]})

    async def answer(state):
        return {"messages": [await think(state["messages"][-1])]}

    graph = StateGraph(State).add_sequence([remember, answer]).add_edge(START, "remember")
    return graph.compile(checkpointer=checkpointer, store=store)
