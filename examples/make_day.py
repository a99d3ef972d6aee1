#!/usr/bin/env python3
"""Prints day.json: pallets for 60 customers in a region with a river, a ring road and one-way
streets. Sizes are in millimetres, distances in kilometres and times in minutes after midnight."""

import argparse
import heapq
import json
import math
import random

Junction = tuple[int, int]
Roads = dict[Junction, list[tuple[Junction, float, float]]]  # to, minutes, kilometres

SIDE = 25  # junctions along each side of the region
BLOCK = 2.0  # kilometres between them
RIVER = 14  # runs between this column and the next
BRIDGES = (4, 12, 20)
RING = (4, 20)
DEPOT = (10, 12)
PALLETS = [(800, 1200), (1000, 1200), (600, 800)]
PALLET_SHARES = [6, 3, 1]
WINDOWS = [(7, 10), (8, 12), (10, 13), (12, 16), (7, 16)]
FLEET = [
    {"name": "7.5 t", "count": 8, "width": 2300, "length": 5000, "capacity": 2800,
     "fixed_cost": 60},
    {"name": "18 t", "count": 5, "width": 2450, "length": 7300, "capacity": 9000,
     "fixed_cost": 110},
]


def make_roads(rng: random.Random) -> Roads:
    roads: Roads = {(x, y): [] for x in range(SIDE) for y in range(SIDE)}
    for x, y in list(roads):
        for end, line in ((x + 1, y), y), ((x, y + 1), x):
            if end not in roads or (x == RIVER and end[0] > x and y not in BRIDGES):
                continue
            kilometres = BLOCK * rng.uniform(1.0, 1.25)
            minutes = 60 * kilometres / (80 if line in RING else rng.uniform(30, 55))
            ways = [((x, y), end), (end, (x, y))]
            if line % 2 and rng.random() < 0.2:  # the even lines keep every junction in reach
                ways.remove(rng.choice(ways))
            for start, stop in ways:
                roads[start].append((stop, minutes, kilometres))
    return roads


def quickest(roads: Roads, start: Junction) -> dict[Junction, tuple[float, float]]:
    """The minutes and kilometres of the quickest way to each junction."""
    reached: dict[Junction, tuple[float, float]] = {}
    queue = [(0.0, 0.0, start)]
    while queue:
        minutes, kilometres, here = heapq.heappop(queue)
        if here not in reached:
            reached[here] = minutes, kilometres
            for there, time, length in roads[here]:
                heapq.heappush(queue, (minutes + time, kilometres + length, there))
    return reached


def make_customer(rng: random.Random, number: int, place: Junction) -> dict[str, object]:
    pallets = rng.choices(PALLETS, PALLET_SHARES, k=rng.choice([1, 1, 2, 2, 3, 4]))
    opens, closes = rng.choice(WINDOWS)
    return {
        "id": f"C{number:02}", "x": BLOCK * place[0], "y": BLOCK * place[1],
        "weight": sum(10 * rng.randint(12, 55) for _ in pallets),
        "ready": 60 * opens, "due": 60 * closes, "service": 10 + 4 * len(pallets),
        "items": [{"width": width, "length": length, "count": pallets.count((width, length))}
                  for width, length in sorted(set(pallets))],
    }


def make_day(seed: int, customers: int) -> dict[str, object]:
    rng = random.Random(seed)
    roads = make_roads(rng)
    sites = [(x, y) for x, y in roads if (x % 2 == 0 or y % 2 == 0) and (x, y) != DEPOT]
    places = [DEPOT, *rng.sample(sites, customers)]
    ways = [quickest(roads, place) for place in places]
    return {
        "name": "A day of pallets",
        "comment": f"From make_day.py --seed {seed}. Solve it with --lifo --rotate.",
        "fleet": FLEET,
        "depot": {"x": BLOCK * DEPOT[0], "y": BLOCK * DEPOT[1], "ready": 360, "due": 1080},
        "customers": [make_customer(rng, k, place) for k, place in enumerate(places) if k],
        "distances": [[round(way[place][1], 1) for place in places] for way in ways],
        "durations": [[math.ceil(way[place][0]) for place in places] for way in ways],
    }


def member_text(key: str, value: object) -> str:
    if not isinstance(value, list):
        return f'  "{key}": {json.dumps(value)}'
    rows = ",\n".join("    " + json.dumps(row, separators=(",", ":")) for row in value)
    return f'  "{key}": [\n{rows}\n  ]'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--customers", type=int, default=60)
    arguments = parser.parse_args()
    day = make_day(arguments.seed, arguments.customers)
    print("{\n" + ",\n".join(member_text(*member) for member in day.items()) + "\n}")


if __name__ == "__main__":
    main()
