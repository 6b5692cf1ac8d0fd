"""Opens a file of any supported format, which its content decides and never its name."""

import re

from betahat.tables.files.delimited import delimited_source
from betahat.tables.files.documents import json_file_source
from betahat.tables.files.encoding import as_utf8
from betahat.tables.files.failures import unreadable
from betahat.tables.source import Source
from betahat_schemas.data import FileOptions

#: JSON under a comment or a code fence is refused as JSON, and not read as comma-separated.
_JSON = re.compile(rb'\s*(?:(?://|```).*+\s*+)?(\{\s*["}]|\[\s*[{\]\[])')
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password. Save it as a plain .xlsx",
    b"\x1f\x8b": "compressed. Unpack it, or compress the request with Content-Encoding: gzip",
    b"%PDF-": "a PDF. Send the table as CSV or xlsx",
}


def file_source(data: bytes, options: FileOptions | None = None) -> Source:
    """The columns of a file. A format's library is imported only when a file needs it."""
    options = options or FileOptions()
    if data.startswith(b"PK\x03\x04"):
        from betahat.tables.files.workbook import workbook_source

        return workbook_source(data, options)
    if data.startswith((b"$FL2", b"$FL3")) or _STATA.match(data):
        from betahat.tables.files.labelled import labelled_source

        return labelled_source(data, options, is_spss=data.startswith(b"$FL"))
    if data.startswith((b"PAR1\x15", b"ARROW1\0\0", b"\xff\xff\xff\xff")):
        from betahat.tables.files.columnar import columnar_source

        return columnar_source(data)
    for signature, what in _NOT_READ.items():
        if data.startswith(signature):
            raise unreadable(f"The file is {what}.")
    data = as_utf8(data, options.encoding)
    return json_file_source(data) if _JSON.match(data) else delimited_source(data, options)
