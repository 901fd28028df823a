"""MIDI files: a sequence of notes for each instrument of each track."""

import io
from collections import defaultdict
from pathlib import Path

import numpy as np

from contexttree.data.tokens import tokenize
from contexttree.errors import DataError, needs_extra
from contexttree.io.files import Document
from contexttree.io.options import ReadOptions
from contexttree.io.parsed import Parsed

_DRUMS = 9  # on this channel a note's number names an instrument, not a pitch


def read_midi(documents: list[Document], options: ReadOptions) -> Parsed:
    with needs_extra("midi", "reading MIDI"):
        import mido

    sequences, names = [], []
    for document in documents:
        try:
            tracks = mido.MidiFile(file=io.BytesIO(document.content), clip=True).tracks
        except Exception as error:  # mido has no error of its own
            raise DataError(
                f"{document.name} is no MIDI file, or is damaged: {str(error) or 'cut short'}"
            ) from None
        for number, track in enumerate(tracks, 1):
            channels, time = defaultdict(list), 0
            for message in track:
                time += message.time
                if message.type == "note_on" and message.velocity and message.channel != _DRUMS:
                    channels[message.channel].append((time, message.note))
            for channel, notes in sorted(channels.items()):
                pitches = np.array(sorted(notes))[:, 1]
                sequences.append(np.diff(pitches) if options.notes == "intervals" else pitches)
                names.append(f"{Path(document.name).name} track {number} channel {channel + 1}")
    return Parsed(tokenize(sequences), f"MIDI, {options.notes or 'pitches'}, without drums", names=names)
