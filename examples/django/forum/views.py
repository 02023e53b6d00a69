from uuid import uuid4

from django.contrib.auth.decorators import login_required
from django.http import JsonResponse
from django.urls import path
from django.views.decorators.http import require_POST

from delenda import BlockingDelenda, Target

delenda = BlockingDelenda()


@login_required
@require_POST
def close_account(request):
    """Returns once the request is safe in the ledger. A worker does the rest."""
    target = Target.for_user(str(request.user.pk))
    status = delenda.delete(target, operation_id=f"close-{uuid4().hex[:8]}")
    return JsonResponse({"request": status.operation_id}, status=202)


urlpatterns = [path("account/close", close_account)]
