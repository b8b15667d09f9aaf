"""One stored input read as text: unpacked if it is packed, converted if it is not plain UTF-8."""

from typing import TYPE_CHECKING

from viewer.source.base import FilePlace, SourceInfo, SourceOptions, Update
from viewer.source.compression import SIGNATURE_SIZE, ZIP, detect_compression
from viewer.source.converted import Converted
from viewer.source.layout import HEAD_SIZE, SAMPLE_SIZE, Layout, detect_layout
from viewer.source.stored import Bytes, Stored

if TYPE_CHECKING:
    from viewer.source.unpacking import Unpacked


class Reading:
    """The text of `stored` under one set of options. Guesses are revised for as long as the head grows."""

    def __init__(self, name: str, stored: Stored, options: SourceOptions) -> None:
        self.size = 0
        self._name = name
        self._stored = stored
        self._options = options
        self._compression: str | None = None
        self._unpacked: Unpacked | None = None
        self._stored_size_examined = 0
        self._layout = Layout()
        self._converted: Converted | None = None
        self._head_size_examined = 0

    @property
    def info(self) -> SourceInfo:
        flattened = self._layout.line_starts is not None
        recovered = flattened and not self._options.as_stored
        return SourceInfo(self._layout.encoding, self._compression, flattened, recovered)

    def read(self, offset: int, size: int) -> bytes:
        size = min(size, self.size - offset)
        return self._text.read(offset, size) if size > 0 else b""

    def locate(self, offset: int) -> FilePlace | None:
        return self._stored.locate(offset) if self._text is self._stored else None

    def advance(self, streaming: bool) -> Update:
        """Do a bounded piece of work on the bytes that `stored` had at its last poll."""
        if streaming and detect_compression(self._stored.read(0, SIGNATURE_SIZE)) == ZIP:
            return Update()  # its directory comes last
        had_text = self.size > 0
        is_repacked = self._examine_compression()
        unpacking = self._unpacked.advance(streaming) if self._unpacked else Update()
        is_unpacking = unpacking.pending is not None
        if is_unpacking and self._content.size < HEAD_SIZE and not self.size:
            return unpacking._replace(restarted=is_repacked and had_text)

        shown = self._examine_layout()
        # What came from a pipe may be printed at once, so lines are not cut by a guess that may soon change.
        is_undecided = streaming and self.info.recovered and self._content.size < SAMPLE_SIZE
        converting = Update()
        if self._converted and not is_undecided:
            converting = self._converted.advance(streaming or is_unpacking)
        self.size = self._text.size
        # A new guess often changes nothing that was shown, as when the first accent follows plain ASCII.
        is_revised = converting.restarted or self.read(0, len(shown)) != shown
        shares = [update.pending for update in (unpacking, converting) if update.pending is not None]
        return Update(
            restarted=had_text and (is_repacked or is_revised),
            pending=(shares[0] * shares[1] if len(shares) > 1 else shares[0]) if shares else None,
            notices=unpacking.notices + converting.notices,
        )

    def close(self) -> None:
        """Drop the spools. The stored input stays open."""
        for spool in (self._converted, self._unpacked):
            if spool:
                spool.close()

    @property
    def _content(self) -> Bytes:
        return self._unpacked or self._stored

    @property
    def _text(self) -> Bytes:
        return self._converted or self._content

    def _examine_compression(self) -> bool:
        """Start over, and say so, if the input proves to be packed or a zip archive has grown."""
        size = self._stored.size
        is_settled = self._stored_size_examined >= SIGNATURE_SIZE and self._compression != ZIP
        if is_settled or size == self._stored_size_examined:
            return False
        compression = detect_compression(self._stored.read(0, min(size, SIGNATURE_SIZE)))
        must_start_over = compression == ZIP or compression != self._compression
        if compression and must_start_over:
            unpacked = self._start_unpacking(compression)
            self.close()
            self.size = self._head_size_examined = 0
            self._compression, self._unpacked, self._layout, self._converted = compression, unpacked, Layout(), None
        self._stored_size_examined = size
        return must_start_over

    def _start_unpacking(self, compression: str) -> "Unpacked":
        from viewer.source.unpacking import Unpacked, unpack_streams

        if compression != ZIP:
            return Unpacked(self._stored, compression, unpack_streams(self._stored, compression))
        from viewer.source.zip_archive import unpack_zip

        return Unpacked(self._stored, compression, unpack_zip(self._name, self._stored, self._options.member))

    def _examine_layout(self) -> bytes:
        """If a longer head calls for another layout, change to it, and return the text that the old one gave."""
        head_size = min(self._content.size, HEAD_SIZE)
        if head_size == self._head_size_examined:
            return b""
        layout = detect_layout(self._name, self._content.read(0, head_size), self._options)
        self._head_size_examined = head_size
        if layout == self._layout:
            return b""
        shown = self.read(0, self.size)
        wanted = layout._replace(line_starts=None) if self._options.as_stored else layout
        outdated, self._converted = self._converted, None if wanted == Layout() else Converted(self._content, wanted)
        self._layout = layout
        if outdated:
            outdated.close()
        return shown
