"""Follows signs from frame to frame, and lets the frames vote on each one's label."""

from collections import Counter
from dataclasses import dataclass, field

from boxes import Box, Sighting

LEAST_VOTES = 5
PATIENCE = 5  # frames for which a sign may go unseen


@dataclass
class Track:
    box: Box
    first_frame: int
    last_frame: int
    votes: Counter[str] = field(default_factory=Counter)

    @property
    def label(self) -> str | None:
        """The label that has enough of the votes, and most of them."""
        label, count = self.votes.most_common(1)[0]
        return label if count >= LEAST_VOTES and 2 * count > self.votes.total() else None


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.recent: list[Track] = []

    def update(self, frame: int, sightings: list[Sighting]) -> list[Track]:
        """Counts a frame's sightings as votes, and returns the tracks that they belong to."""
        self.recent = [track for track in self.recent if frame - track.last_frame <= PATIENCE]
        for box, label, _ in sightings:
            near = (track for track in self.recent
                    if track.last_frame < frame and track.box.overlap(box) > 0.3)
            track = next(near, None)
            if track is None:
                track = Track(box, frame, frame)
                self.tracks.append(track)
                self.recent.append(track)
            track.box, track.last_frame = box, frame
            track.votes[label] += 1
        return [track for track in self.recent if track.last_frame == frame]
