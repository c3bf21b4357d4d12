"""Who plays under which number: taking a place, keeping it while hidden, and giving it up."""

from dataclasses import dataclass
from itertools import count
from math import inf
from typing import Literal, NamedTuple

from gestured.config import PlayersConfig
from gestured.events import Player, Zone
from gestured.service.identity import matches
from gestured.service.room import Person, Room
from gestured_drivers.skeleton import Frame
from gestured_models.poses.detector import GRACE

_CALLS = ("raise_hand", "hands_up", "t_pose")  # the poses that, like any gesture, ask for a place
_NEW = 1.0  # seconds for which a new body may prove to be a hidden player, since its first frames are often poor
_OVERLAP = 0.3  # seconds for which a tracker may show one person under both the old and the new id
_MOST_GONE = 8  # bystanders who are remembered after they are lost
_GHOST = 0.3  # seconds; no number is kept for a body that was seen for less

# When someone asks for a place and none is free, a player gives way who is motionless or far behind.
_DUMMY, _DUMMY_IN_FRONT, _FROZEN = 1.5, 5.0, 15.0  # seconds of stillness: never moved; the same, far nearer; moved once
_FAR, _VERY_FAR = 0.8, 1.5  # metres behind: for a player who is not gesturing, and for one who is
_GESTURING = 5.0  # seconds since their last gesture or pose


class PlayerChange(NamedTuple):
    player: int
    body: int
    state: Literal["joined", "returned", "left"]


@dataclass(eq=False)
class _Place:
    person: Person
    taken: float  # when
    earlier: Person | None = None  # whom the person is taken for, having come back


class Players:
    """`numbers` maps each playing body to its number. The caller empties `changes` and `room.changes`."""

    def __init__(self, config: PlayersConfig) -> None:
        self._config = config
        self.count = config.count or (None if config.lock == "off" else 1)
        self.zone = Zone(config.x, config.z)
        self._contested = bool(self.count or config.engage)
        self.room = Room(self.zone, watch_for_movement=self._contested)
        self._places: dict[int, _Place] = {}
        self._waiting: list[Person] = []  # in view and in the zone, without a number
        self._gone: list[Person] = []  # who waited and has just been lost, and so may be the one who comes back
        self._time, self._settled = 0.0, True
        self.numbers: dict[int, int] = {}
        self.changes: list[PlayerChange] = []

    @property
    def needs_poses(self) -> bool:
        """Whether a pose could now win or keep someone a place."""
        return bool(self._waiting or self._config.engage)

    def listing(self) -> list[Player]:
        bodies = {number: body for body, number in self.numbers.items()}
        return [Player(number, bodies.get(number)) for number in sorted(self._places)]

    def update(self, frame: Frame) -> Frame:
        """Returns the frame with only those who are in the zone, since any of them may ask for a place."""
        self._time = frame.time
        if self.room.update(frame) or not self._settled:
            self._recognise()
            self._release()
            self._admit()
            self._take_stock()
        if self._config.x or self._config.z:
            inside = tuple(body for body in frame.bodies if self.room.people[body.id].inside)
            return Frame(frame.time, frame.layout, inside)
        return frame

    def notice(self, body: int, name: str, *, is_pose: bool = False) -> None:
        """Someone has made a gesture, or is holding a pose."""
        person = self.room.people.get(body)
        if person is None or not self._contested:
            return
        person.acted = person.active = self._time
        person.has_moved |= not is_pose  # a mannequin can hold a pose
        asks = name == self._config.engage if self._config.engage else not is_pose or name in _CALLS
        if asks and person in self._waiting:
            if self._is_full() and person.has_moved and (weakest := self._gives_way_to(person)):
                self._leave(weakest)
            if not self._is_full():
                self._join(person)
                self._take_stock()

    def clear(self) -> None:
        self.room.clear()
        for number in sorted(self._places):
            self._leave(number)
        self._take_stock()

    def _is_full(self) -> bool:
        return len(self._places) == self.count

    def _in_view(self, person: Person) -> bool:
        return person.seen == self._time and self.room.people.get(person.id) is person

    def _recognise(self) -> None:
        """Gives a kept number to someone who comes back. For as long as it is kept, a likelier one can claim it."""
        since = self._time - self._config.keep
        gone = [each for each in (*self._gone, *self._waiting) if each.seen > since and not self._in_view(each)]
        self._gone = gone[-_MOST_GONE:]
        lost: dict[Person, int] = {}
        holders = []
        for number, place in self._places.items():
            if not self._in_view(place.person):
                lost[place.person] = number
            elif place.earlier and place.earlier.seen > since:
                lost[place.earlier] = number
                holders.append(place.person)
        known = {place.person for place in self._places.values() if place.earlier}
        earliest = min(
            (max(each.seen - _OVERLAP, min(each.first.time + _NEW, each.seen)) for each in lost), default=inf
        )
        new = [
            person
            for person in self.room.people.values()
            if self._in_view(person) and person.inside and person not in known
            if person.first.time > max(earliest, self._time - _NEW)
        ]
        for old, person in matches([*lost, *self._gone], new + holders) if new else ():
            if old in lost and self._places[lost[old]].person is not person:
                self._give_back(lost[old], old, person)

    def _give_back(self, number: int, old: Person, person: Person) -> None:
        for other, place in list(self._places.items()):
            if place.person is person and place.earlier:
                self._places[other] = _Place(place.earlier, place.taken)
            elif place.person is person:
                self._leave(other)
        person.carry_on_from(old)
        self._places[number] = _Place(person, self._places[number].taken, old)
        if self.numbers.get(person.id) != number:
            self.changes.append(PlayerChange(number, person.id, "returned"))

    def _release(self) -> None:
        for number, place in list(self._places.items()):
            person = place.person
            kept = max(self._config.keep, GRACE) if person.seen - place.taken >= _GHOST else GRACE
            if not person.inside or self._time - person.seen >= kept or (self._config.engage and self._idles(person)):
                self._leave(number)

    def _idles(self, person: Person) -> bool:
        return self._contested and self._time - person.active >= self._config.idle

    def _admit(self) -> None:
        """Where nobody has to engage, those who wait take the free places, and the places of idle players."""
        if self._config.engage:
            return
        nearest = self._config.lock == "nearest"
        for person in sorted(self._unnumbered(), key=lambda each: (self._idles(each), nearest and each.z)):
            idle = [number for number, place in self._places.items() if self._idles(place.person)]
            if self._is_full() and idle and person.has_moved and not self._idles(person):
                self._leave(idle[0])
            if not self._is_full():
                self._join(person)

    def _unnumbered(self) -> list[Person]:
        playing = {place.person for place in self._places.values()}
        people = self.room.people.values()
        return [person for person in people if person.inside and person not in playing and self._in_view(person)]

    def _gives_way_to(self, challenger: Person) -> int | None:
        def gives_way(player: Person) -> bool:
            behind = player.z - challenger.z
            patience = _FROZEN if player.has_moved else _DUMMY_IN_FRONT if behind < -_FAR else _DUMMY
            # A mannequin's pose is no sign of life.
            still = self._time - (player.active if player.has_moved else player.first.time)
            far = _VERY_FAR if player.has_moved and self._time - player.acted < _GESTURING else _FAR
            return behind >= far or (still >= patience and self._in_view(player))

        weak = [number for number, place in self._places.items() if gives_way(place.person)]
        return min(weak, key=lambda number: self._places[number].person.active, default=None)

    def _join(self, person: Person) -> None:
        free = next(number for number in count(1) if number not in self._places)
        places = {free: _Place(person, self._time)}
        if self._config.order == "left_to_right":
            places |= {number: place for number, place in self._places.items() if self._in_view(place.person)}
        wanted = dict(zip(sorted(places), sorted(places.values(), key=lambda place: place.person.x), strict=True))
        moved = {number: place for number, place in wanted.items() if self._places.get(number) is not place}
        for number in sorted(moved.keys() & self._places.keys()):
            self._leave(number)
        self._places |= moved
        self.changes += [PlayerChange(number, place.person.id, "joined") for number, place in moved.items()]

    def _leave(self, number: int) -> None:
        body = self._places.pop(number).person.id
        if (number, body, "joined") in self.changes:  # nobody has been told yet
            self.changes.remove(PlayerChange(number, body, "joined"))
        else:
            self.changes.append(PlayerChange(number, body, "left"))

    def _take_stock(self) -> None:
        people = {number: place.person for number, place in self._places.items()}
        self.numbers = {each.id: number for number, each in people.items() if self.room.people.get(each.id) is each}
        self._waiting = self._unnumbered()
        hidden = not all(map(self._in_view, people.values()))
        self._settled = not (hidden or self._waiting or (people and self._config.engage))
