"""Naming a person by an identifier over HTTP."""

from support.people import ANN, BOB, Shop


async def test_identifier_names_a_target_and_finds_its_requests(
    api, connect, database_url, refusal
):
    await Shop.create(api.system, await connect(database_url), database_url)
    host = await api.caller("operator")
    body = {"target": {"identifier": {"email": ANN}}, "operation_id": "op"}
    accepted = await host.post("/v1/deletions", json=body)
    assert (accepted.status_code, accepted.json()["target_kind"]) == (202, "user")
    for address, found in ((ANN.upper(), ["op"]), (BOB, [])):
        page = (await host.post("/v1/search", json={"identifier": {"email": address}})).json()
        assert [item["operation_id"] for item in page["items"]] == found

    before = await api.contents()
    for target in (
        {"identifier": {}},
        {"identifier": None},
        {"identifier": {ANN: 7}},
        {"identifier": {ANN: "email"}},
        {"identifier": {"email": ANN, "phone": "1"}},
        {"identifier": {"email": ANN}, "user": "2"},
        {"identifier": {"email": ANN}, "tenant": "default", "whole_tenant": True},
    ):
        answer = await host.post("/v1/deletions", json={"target": target, "operation_id": "bad"})
        assert (refusal(answer), ANN in answer.text) == ((422, "INVALID_INPUT"), False)
    assert await api.contents() == before
