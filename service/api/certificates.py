"""The route that gives a completed request's certificate."""

from __future__ import annotations

from starlette.responses import HTMLResponse

from delenda.client import Delenda
from delenda.service.api.routing import OperationId, Reader, keyed_router
from delenda.service.certificate.page import certificate_of

router = keyed_router("Deletions")


@router.get("/v1/deletions/{operation_id}/certificate", response_class=HTMLResponse)
async def get_certificate(caller: Reader, operation_id: OperationId) -> HTMLResponse:
    """The receipts in plain words, as one printable HTML file for the person or an auditor."""
    return await download(caller.client, operation_id)


async def download(client: Delenda, operation_id: str) -> HTMLResponse:
    page = await certificate_of(client, operation_id)
    disposition = f'attachment; filename="{page.file_name}"'
    return HTMLResponse(page.html, headers={"Content-Disposition": disposition})
