"""run_pdf_peer.py PEER FILE...: prints a JSON line for each PDF, with its Markdown and the milliseconds that it took."""

import contextlib
import json
import sys
import time

# PyMuPDF prints advice, which must not land among the lines.
with contextlib.redirect_stdout(sys.stderr):
    import pdfplumber
    import pymupdf
    import pymupdf4llm


def with_pdfplumber(path: str) -> str:
    """It writes no Markdown, so each page's tables follow its text."""
    parts = []
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            parts.append(page.extract_text())
            for table in page.extract_tables():
                rows = [[" ".join((cell or "").split()).replace("|", "\\|") for cell in row] for row in table]
                parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(parts)


def glyphs(path: str) -> str:
    """All text of all pages, with no layout."""
    return "".join(page.get_text() for page in pymupdf.open(path))


PEERS = {"pymupdf4llm": pymupdf4llm.to_markdown, "pdfplumber": with_pdfplumber, "glyphs": glyphs}

for file in sys.argv[2:]:
    started = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        markdown = PEERS[sys.argv[1]](file)
    print(json.dumps({"markdown": markdown, "ms": 1000 * (time.perf_counter() - started)}))
