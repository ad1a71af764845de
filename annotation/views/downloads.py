from collections.abc import Iterable
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotation.domain import exports, offline
from annotation.formats.writers import FORMATS, Dataset
from annotation.models import Member, Project


def download(data: Dataset, format: str, stem: str) -> StreamingHttpResponse:
    return attachment(exports.encode(data, format), format, stem)


def export_file(project: Project, *, format: str, **chosen: Any) -> StreamingHttpResponse:
    content = "votes" if chosen.get("votes") or chosen.get("details") else "labels"
    parts = [project.slug, f"run-{chosen['run']}" if chosen.get("run") else content, chosen.get("side")]
    return attachment(exports.write(project, format=format, **chosen), format, "-".join(filter(None, parts)))


def offline_sheet(actor: Member, *, annotator: str, size: int | None = None) -> StreamingHttpResponse:
    chunks = offline.hand_out(project=actor.project, name=annotator, actor=actor, size=size)
    return attachment(chunks, "xlsx", f"{actor.project.slug}-{slugify(annotator, allow_unicode=True)}")


def attachment(chunks: Iterable[bytes], format: str, stem: str) -> StreamingHttpResponse:
    kind = FORMATS[format]
    disposition = content_disposition_header(True, stem + kind.suffixes[0])
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(chunks, content_type=kind.content_type, headers=headers)
