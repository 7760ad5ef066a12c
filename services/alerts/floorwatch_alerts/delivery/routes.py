"""Delivery's part of the API."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Body, HTTPException

from floorwatch_alerts.access import Admin, Viewer
from floorwatch_alerts.delivery.dispatch import Dispatch
from floorwatch_alerts.delivery.reach import Reach

if TYPE_CHECKING:
    from floorwatch_alerts.desk import Desk


def routes(desk: "Desk", dispatch: Dispatch) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["delivery"])

    @router.get("/recipients")
    def list_recipients(caller: Viewer) -> Reach:
        """Whether each can be reached."""
        return Reach.of(desk.site, dispatch.lanes.values())

    @router.post("/recipients/test")
    def send_test(name: Annotated[str, Body(embed=True)], caller: Admin) -> dict[str, Any]:
        """Sends a message marked as a test, on duty or not, and waits for the result."""
        if not (lane := dispatch.lanes.get(name)):
            raise HTTPException(404, "There is no recipient with that name.")
        caller.did("tested_recipient", detail=name)
        error = lane.test()
        return {"sent": error is None, "error": error}

    @router.get("/incidents/{incident_id}/deliveries")
    def list_deliveries(incident_id: str, caller: Viewer) -> dict[str, Any]:
        """Every message that the incident owed, oldest first."""
        if not desk.incident(incident_id):
            raise HTTPException(404, "There is no incident with that id.")
        return {"items": dispatch.outbox.of_incident(incident_id)}

    return router
