"""Mail built to exhaust a parser, and small PDFs."""

import base64
import zlib

HEAD = b"From: Mallory <m@hostile.example>\r\nSubject: Hostile\r\n"


def message(kind, body):
    return HEAD + f"Content-Type: {kind}\r\n\r\n".encode() + (body.encode() if isinstance(body, str) else body)


def html(source):
    return message("text/html; charset=utf-8", source)


def nested_parts(depth, text="The innermost words."):
    opening = "".join(f"--b{n}\r\nContent-Type: multipart/mixed; boundary=b{n + 1}\r\n\r\n" for n in range(depth))
    closing = "".join(f"\r\n--b{n}--" for n in reversed(range(depth + 1)))
    return message("multipart/mixed; boundary=b0", f"{opening}--b{depth}\r\n\r\n{text}{closing}")


def with_pdf(document, text="See the attachment.", copies=1):
    header = b'--b\r\nContent-Type: application/pdf; name="bill.pdf"\r\nContent-Transfer-Encoding: base64\r\n\r\n'
    parts = f"--b\r\n\r\n{text}\r\n".encode() + (header + base64.encodebytes(document)) * copies
    return message("multipart/mixed; boundary=b", parts + b"--b--\r\n")


def pdf(content, filters=""):
    """One page, with the font /F, the picture /Scan and the fully transparent state /Clear."""
    resources = "/Font<</F 5 0 R>>/XObject<</Scan 6 0 R>>/ExtGState<</Clear<</ca 0>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<<{resources}>>>>".encode(),
        f"<</Length {len(content)}/Filter[{filters}]>>\nstream\n".encode() + content + b"\nendstream",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>\nstream\n0\nendstream",
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(data)


def pdf_bomb(megabytes, filler=b" "):
    packer = zlib.compressobj(1)
    block = filler * (1_000_000 // len(filler))
    packed = b"".join(packer.compress(block) for _ in range(megabytes)) + packer.flush()
    return pdf(zlib.compress(packed), "/FlateDecode/FlateDecode")
