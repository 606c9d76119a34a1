"""The routes of the review page."""

import time
from typing import Any

from fastapi import FastAPI, Response

from express_eqa.authoring.media import Media
from express_eqa.authoring.regions import ROOM_NAMES
from express_eqa.authoring.review import Review
from express_eqa.authoring.review_items import ReviewItem
from express_eqa.base.schema import Record, Settings
from express_eqa.runs.packing import encode_jpeg
from express_eqa.web.server import guarded_app

_JPEG_QUALITY = 90


class _Subject(Settings):
    id: str
    seen: str | None = None
    """The `version` of the item that the person was looking at."""
    client: str | None = None


class _Undo(Record):
    client: str | None = None
    since: float = 0.0
    """When the server that this tab first met had started."""


class _Rejection(_Subject):
    reason: str | None = None


class _Edit(_Subject):
    question: str | None = None
    answer: str | None = None
    type: str | None = None


class _Region(_Subject):
    region: str


def review_app(review: Review, media: Media) -> FastAPI:
    page = {
        "dataset": review.dataset.name,
        "types": review.types,
        "rooms": ROOM_NAMES,
        "started": time.time(),
    }
    app = guarded_app("review.html", **page)
    _add_decisions(app, review)
    _add_media(app, review, media)
    return app


def _add_decisions(app: FastAPI, review: Review) -> None:
    @app.get("/api/items")
    def items() -> list[dict[str, Any]]:
        return [_shown(item) for item in review.items()]

    @app.post("/api/accept")
    def accept(subject: _Subject) -> dict[str, Any]:
        return _shown(review.accept(subject.id, seen=subject.seen, client=subject.client))

    @app.post("/api/reject")
    def reject(rejection: _Rejection) -> dict[str, Any]:
        return _shown(
            review.reject(rejection.id, rejection.reason, seen=rejection.seen, client=rejection.client)
        )

    @app.post("/api/edit")
    def edit(change: _Edit) -> dict[str, Any]:
        return _shown(review.edit(change.id, **change.model_dump(exclude={"id"})))

    @app.post("/api/region")
    def add_region(named: _Region) -> dict[str, Any]:
        return _shown(review.add_region(named.id, named.region, seen=named.seen, client=named.client))

    @app.post("/api/undo")
    def undo(asked: _Undo | None = None) -> dict[str, Any] | None:
        item = review.undo(asked.client, asked.since) if asked else review.undo()
        return _shown(item) if item else None

    @app.post("/api/export")
    def export() -> dict[str, Any]:
        path, count = review.export()
        return {"path": str(path), "count": count}


def _add_media(app: FastAPI, review: Review, media: Media) -> None:
    @app.get("/api/goal")
    def goal(id: str) -> Response:
        picture = media.goal_view(review.item(id).original)
        return Response(encode_jpeg(picture, _JPEG_QUALITY), media_type="image/jpeg")

    @app.get("/api/map")
    def route_map(id: str) -> Response:
        picture = media.route_map(review.item(id).original)
        return Response(encode_jpeg(picture, _JPEG_QUALITY), media_type="image/jpeg")

    @app.get("/api/video")
    def video(id: str) -> Response:
        return Response(media.video(review.item(id).original), media_type="video/mp4")


def _shown(item: ReviewItem) -> dict[str, Any]:
    question, editable = item.question, {"question", "answer", "type"}
    original = item.original.model_dump(include=editable)
    return {
        **question.model_dump(include={"id", "choices", "provenance", *editable}),
        "scene": question.scene_id.rpartition("/")[2],
        "distance": question.geodesic_distance,
        "hasGoal": question.goal is not None,
        "original": None if original == question.model_dump(include=editable) else original,
        "status": item.status,
        "reason": item.reason,
        "filtered": item.filtered and item.filtered.model_dump(),
        "note": item.note,
        "version": item.version,
        "lapsed": [each.model_dump(include={"status", "reason", "changes"}) for each in item.lapsed],
    }
