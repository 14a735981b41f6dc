"""An extractor for Jupyter notebooks: their prose, their code and what it printed.

componentize-py -d ../../wit -w extractor bindings bindings
componentize-py -d ../../wit -w extractor componentize notebooks -o notebooks.wasm
"""

# A component has only the modules that were imported when it was built. json needs these later.
import encodings.utf_8_sig
import encodings.utf_16  # noqa: F401
import json
import re
from collections.abc import Iterator
from typing import Any

from componentize_py_types import Err, Ok, Result
from wit_world import exports
from wit_world.exports.extraction import Extracted, File
from wit_world.imports.types import Error, ErrorCode

Json = dict[str, Any]

# A long output is data, and would only be noise in a search.
OUTPUT_CHARACTERS = 2000


class Extraction(exports.Extraction):
    def extensions(self) -> list[str]:
        return ["ipynb"]

    def extract(self, files: list[File]) -> list[Result[Extracted, Error]]:
        return [extract(file) for file in files]


def extract(file: File) -> Result[Extracted, Error]:
    try:
        markdown = "\n\n".join(blocks(json.loads(file.bytes)))
    except (ValueError, RecursionError) as error:
        return refuse(f"it is not valid JSON: {error}")
    except (AttributeError, KeyError, TypeError):
        return refuse("it is not a notebook of format 4")
    # JSON can spell half of a surrogate pair, which no string of a component may hold.
    return Ok(Extracted(markdown.encode(errors="replace").decode(), page_starts=[]))


def refuse(message: str) -> Err[Error]:
    return Err(Error(ErrorCode.INVALID_PARAMS, message, "open it in Jupyter, and save it again"))


def blocks(notebook: Json) -> Iterator[str]:
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    for cell in notebook["cells"]:
        # A text is one string, or a list of its lines.
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            yield source
        elif source.strip():
            yield fenced(source, language)
        for output in cell.get("outputs", []):
            printed = "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
            if printed.strip():
                yield fenced(printed[:OUTPUT_CHARACTERS], "text")


def fenced(text: str, language: str) -> str:
    """A comment in the code must not become a heading, whatever backticks it has."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
