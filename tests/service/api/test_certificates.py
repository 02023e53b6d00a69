from delenda import Target


async def test_certificate_is_a_download_for_whoever_may_read_the_request(api, refusal):
    await api.system.client.delete(Target.for_user("ann"), operation_id="dsr-1")
    path, viewer = "/v1/deletions/dsr-1/certificate", await api.caller("read-only")
    assert refusal(await viewer.get(path)) == (409, "WRONG_STATE")
    await api.system.start_worker()
    await api.system.until("dsr-1", "completed")

    response = await viewer.get(path)
    assert response.headers["content-disposition"].endswith('filename="certificate-dsr-1.html"')
    assert "Nothing was found to delete." in response.text
    stranger = await api.caller("read-only", tenant="globex")
    assert refusal(await stranger.get(path)) == (404, "NOT_FOUND")
