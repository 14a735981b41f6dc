"""Reads a database of format 1 by docs/format.md alone, and prints what it holds as JSON.

It verifies every record, and stops at the first that is damaged.
"""

import base64
import hashlib
import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Table = dict[str, Any]
ID = "[a-z2-7]{26}"


def require(holds: bool, what: object) -> None:
    if not holds:
        sys.exit(f"damaged: {what}")


def id_of_digest(digest: bytes) -> str:
    return base64.b32encode(digest).decode().lower()[:26]


def id_of(data: bytes) -> str:
    return id_of_digest(hashlib.sha256(data).digest())


def records(folder: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.glob("*/*")):
        named = re.fullmatch(pattern, path.name) and path.parent.name == path.name[:2]
        if named and not any(part.is_symlink() for part in (path, path.parent, folder)):
            yield path.stem, path.read_bytes()


def count_words(text: str) -> int:
    return len(re.findall(rb"[A-Za-z0-9\x80-\xff]+", text.encode()))


class Database:
    def __init__(self, top: Path) -> None:
        self.config = tomllib.loads((top / "config.toml").read_text("utf-8-sig"))
        require(self.config["format"] == 1, "config.toml")
        self.files = dict(records(top / "files", ID))
        for name, data in self.files.items():
            require(id_of(data) == name, name)
        self.bodies: dict[str, str] = {}
        self.definitions: list[Table] = []
        for kbid, data in records(top / "sections", rf"{ID}\.sec"):
            self.add_section(kbid, data)
        self.histories: dict[str, dict[str, Table]] = {}
        for name, data in records(top / "documents", rf"{ID}-{ID}\.toml"):
            revision = tomllib.loads(data.decode())
            require(name == f"{revision['docid']}-{id_of(data)}", name)
            self.histories.setdefault(revision["docid"], {})[id_of(data)] = revision

    def add_section(self, kbid: str, data: bytes) -> None:
        head, body = data.split(b"\n---\n", 1)
        require(id_of(body) == kbid, kbid)
        header = tomllib.loads(head.decode())
        if header["type"] in ("skill", "agent"):
            self.add_definition(header, body)
            return
        kind = "code" if body.endswith(b"\n") else "text"
        require(head.decode() == f'kbid = "{kbid}"\ntype = "{kind}"\nsize = {len(body)}', kbid)
        self.bodies[kbid] = body.decode()

    def add_definition(self, header: Table, body: bytes) -> None:
        definition = json.loads(body)
        text = definition["body" if header["type"] == "skill" else "persona"]
        words = count_words(definition["description"]) + count_words(text)
        derived = {
            "kbid": id_of(body),
            "docids": [],
            "title": definition["name"],
            "description": definition["description"],
            "size": len(body),
            "token_count": words,
            "heading_token_count": count_words(definition["name"]),
            "body_token_count": words,
            "code_token_count": 0,
            "checksum": f"sha256:{hashlib.sha256(body).hexdigest()}",
        }
        require(header | derived == header, id_of(body))
        files = {
            file["path"]: self.file(id_of_digest(bytes.fromhex(file["sha256"])), file["size"])
            for file in definition.get("files", [])
        }
        shown = {key: header[key] for key in ("kbid", "type", "title", "description")}
        self.definitions.append(shown | {"text": text, "files": files})

    def file(self, name: str, size: int) -> str:
        require(name in self.files and len(self.files[name]) == size, name)
        return name

    def text(self, revision: Table) -> str:
        text: str = revision.get("frontmatter", "")
        line = text.count("\n") + 1
        for section in revision.get("sections", []):
            first, last = section["lines"]
            require(section["kbid"] in self.bodies, section["kbid"])
            text += "\n" * (first - line) + self.bodies[section["kbid"]].removesuffix("\n")
            line = last
        return text

    def history(self, revisions: dict[str, Table]) -> Iterator[Table]:
        parents = {parent for revision in revisions.values() for parent in revision["parents"]}
        for name, revision in revisions.items():
            original = [revision["original"]] if "original" in revision else []
            files = original + revision.get("attachments", [])
            yield {
                "revision": name,
                "current": name not in parents,
                "deleted": revision.get("deleted", False),
                "title": revision["title"],
                "kind": revision["kind"],
                "tags": revision.get("tags", []),
                "folder": revision.get("folder"),
                "source": revision.get("path", revision.get("row")),
                "text": self.text(revision),
                "files": {file["name"]: self.file(file["id"], file["size"]) for file in files},
            }

    def contents(self) -> Table:
        return {
            "followed": [followed["path"] for followed in self.config.get("follow", [])],
            "documents": {docid: list(self.history(it)) for docid, it in self.histories.items()},
            "definitions": self.definitions,
        }


if __name__ == "__main__":
    print(json.dumps(Database(Path(sys.argv[1])).contents(), indent=1))
