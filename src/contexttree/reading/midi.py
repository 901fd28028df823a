"""MIDI files: a sequence of notes for each instrument of each track."""

from itertools import accumulate
from pathlib import Path

import numpy as np

from contexttree.data.options import ReadOptions
from contexttree.data.tokens import tokenize
from contexttree.errors import DataError, needs_extra
from contexttree.reading.files import Document
from contexttree.reading.parsed import Parsed

_MIDDLE_C = 60
_PIANO = range(21, 109)

_PURPOSE = "MIDI works on Python 3.14 alone, and"  # symusic does not install on 3.15


def read_midi(documents: list[Document], options: ReadOptions) -> Parsed:
    with needs_extra("midi", _PURPOSE):
        from symusic import Score

    sequences, names = [], []
    for document in documents:
        try:
            tracks = Score.from_midi(bytes(document.content)).tracks
        except (RuntimeError, ValueError, IndexError) as error:
            raise DataError(f"{document.name} is no MIDI file, or is damaged: {error!s:.200}") from None
        # A drum's note names an instrument, not a pitch.
        parts = [track.notes.numpy() for track in tracks if len(track.notes) and not track.is_drum]
        for number, notes in enumerate(parts, 1):
            pitches = notes["pitch"][np.lexsort((notes["pitch"], notes["time"]))].astype(np.int64)
            sequences.append(np.diff(pitches) if options.notes == "intervals" else pitches)
            names.append(f"{Path(document.name).name} part {number}")
    return Parsed(tokenize(sequences), f"MIDI, {options.notes or 'pitches'}, without drums", names=names)


def write_midi(symbols: list[int], are_intervals: bool) -> bytes:
    """Quavers at an even pace. Intervals start from middle C, and move by octaves to stay on a piano."""
    with needs_extra("midi", _PURPOSE):
        from symusic import Note, Score, Track

    song, track = Score(), Track()
    quaver = song.ticks_per_quarter // 2
    pitches = accumulate(symbols, _step, initial=_MIDDLE_C) if are_intervals else symbols
    track.notes.extend([Note(beat * quaver, quaver, pitch, 64) for beat, pitch in enumerate(pitches)])
    song.tracks.append(track)
    return song.dumps_midi()


def _step(pitch: int, interval: int) -> int:
    pitch += interval
    return pitch if pitch in _PIANO else _MIDDLE_C + pitch % 12
