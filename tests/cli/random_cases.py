"""Seeded random cases that mix most of what a case can hold."""

import os
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from running import Case

COLDEST, HOTTEST = 290, 400
SEEDS = range(int(os.environ.get("FDSOLVE_SEEDS", 8)))


@dataclass
class Frame:
    """Another way to write the same case: axis `i` is the original's axis `order[i]`."""

    order: tuple[int, ...] = (0, 1, 2)
    in_mm_and_celsius: bool = False

    def name(self, axis: int) -> str:
        return "xyz"[self.order.index(axis)]

    def length(self, metres: float) -> float:
        return float(metres) * (1000 if self.in_mm_and_celsius else 1)

    def point(self, metres: Any) -> list[float]:
        return [self.length(metres[axis]) for axis in self.order]

    def temperature(self, kelvins: float) -> float:
        return kelvins - (273.15 if self.in_mm_and_celsius else 0)

    def wave(self, axis: int) -> str:
        """From 0 to 1."""
        return f"sin({self.name(axis)}/{self.length(0.004)})^2"


class RandomCase:
    def __init__(self, seed: int, frame: Frame | None = None, has_sources: bool = True) -> None:
        self.dice, self.frame = random.Random(seed), frame or Frame()
        dice = self.dice
        self.cells = [dice.randint(6, 12), dice.randint(6, 26), dice.randint(6, 26)]
        if seed % 3 == 2:
            self.cells[1:] = [dice.randint(20, 30), dice.randint(6, 9)]
        self.is_stretched, self.is_plain = seed % 4 == 1, seed % 4 == 0
        self.edges = [
            np.cumsum([0, *(dice.uniform(6e-4, 14e-4) if self.is_stretched else 1e-3 for _ in row)])
            for row in map(range, self.cells)
        ]
        self.size = np.array([edges[-1] for edges in self.edges])
        self.periodic = [axis for axis in range(3) if dice.random() < 0.4][-2:]
        self.hole = self.inside()
        units = ("mm", "degC") if self.frame.in_mm_and_celsius else ("m", "K")
        self.case: Case = {
            "units": dict(zip(("length", "temperature"), units, strict=True)),
            "grid": self.grid(),
            **self.body(is_linear=seed % 8 < 6),
            "initial": f"{self.frame.temperature(COLDEST)} + 50*{self.wave()}*{self.wave()}",
            "boundaries": self.boundaries(has_sources),
            "sources": self.sources() if has_sources else [],
            "solve": {"end": 1},
            "output": self.output(),
        }

    def wave(self) -> str:
        return self.frame.wave(self.dice.randrange(3))

    def inside(self) -> np.ndarray:
        return self.size * [self.dice.uniform(0.1, 0.9) for _ in range(3)]

    def warmth(self) -> float:
        return self.frame.temperature(self.dice.uniform(COLDEST, HOTTEST))

    def ball(self, centre: np.ndarray) -> Case:
        return {"sphere": {"center": self.frame.point(centre), "radius": self.frame.length(0.0023)}}

    def grid(self) -> Case:
        frame = self.frame
        axes = {
            frame.name(axis): {
                "edges": [*map(frame.length, edges)],
                "cells": [1] * (len(edges) - 1),
            }
            for axis, edges in enumerate(self.edges)
        }
        return axes | {"periodic": [*map(frame.name, self.periodic)]}

    def body(self, is_linear: bool) -> Case:
        frame = self.frame
        along = [self.dice.uniform(2, 9) for _ in range(3)]
        materials: Case = {
            "a": {"conductivity": [along[axis] for axis in frame.order], "heat_capacity": 1e6}
        }
        if self.is_plain:
            return {"materials": materials}
        materials["b"] = {"conductivity": 20, "density": 2000, "specific_heat": 900}
        if not is_linear:
            materials["b"] |= {
                "conductivity": {
                    "table": [[frame.temperature(280), 20], [frame.temperature(420), 9]]
                },
                "latent_heat": 2e4,
                "melting": [frame.temperature(320), frame.temperature(330)],
            }
        corner = [self.edges[axis][self.dice.randint(2, self.cells[axis])] for axis in range(3)]
        return {
            "materials": materials,
            "geometry": [
                {"material": "a"},
                {"material": "b", "box": {"min": [0, 0, 0], "max": frame.point(corner)}},
                {"void": "hole", **self.ball(self.hole)},
            ],
            "contacts": [{"between": ["a", "b"], "resistance": 1e-4}],
        }

    def boundaries(self, has_sources: bool) -> list[Case]:
        dice = self.dice
        faces = [
            f"{self.frame.name(axis)}_{end}"
            for axis in range(3)
            for end in ("min", "max")
            if axis not in self.periodic
        ] + ([] if self.is_plain else ["hole"])
        boundaries = []
        for number, face in enumerate(faces):
            laws: list[Case] = [
                {"fixed": self.warmth()},
                {"convection": {"h": dice.uniform(100, 9000), "ambient": self.warmth()}},
                {"convection": {"resistance": dice.uniform(1, 9), "ambient": self.warmth()}},
            ]
            if has_sources and number > 0:
                laws += [{"power": "0.3*(1 + t)"}, {"flux": -3000}]
            if not self.is_plain:
                laws += [
                    {"fixed": f"{self.frame.temperature(COLDEST)} + 99*{self.wave()}"},
                    {"radiation": {"emissivity": 0.8, "ambient": self.warmth()}},
                ]
            boundaries.append({"name": f"side{number}", "faces": face, **dice.choice(laws)})
        return boundaries

    def sources(self) -> list[Case]:
        if self.is_plain:
            return [{"power": 2}]
        low = self.inside()
        box = {"min": self.frame.point(low - 0.0026), "max": self.frame.point(low + 0.0033)}
        options: list[Case] = [
            {
                "power": 1,
                "region": {"box": box},
                "scale": {"pulse": {"on_time": 0.3, "off_time": 0.1}},
            },
            {"power": 0.5, "region": self.ball(self.size - self.hole + 0.001)},
            {"power_density": f"1e7*{self.wave()}", "region": "b"},
            {"exchange": {"coefficient": 1e5, "ambient": self.warmth()}, "region": "b"},
        ]
        return self.dice.sample(options, 2)

    def beam(self) -> Case:
        path = [{"to": [*map(float, self.inside()[:2])], "speed": 0.02}]
        return {
            "beam": {"power": 2, "radius": 0.002, "depth": 0.004, "start": [0, 0], "path": path}
        }

    def output(self) -> Case:
        points = [self.size * [self.dice.random() for _ in range(3)] for _ in range(30)]
        points += [point * [0, 1, 1] for point in points] + [self.size, self.size * 0]
        points = [point for point in points if np.linalg.norm(point - self.hole) > 0.0036]
        return {
            "every": 0.5,
            "sample_every": 0.25,
            "fields": ["gradient", "flux", "material"],
            "probes": {f"p{number}": self.frame.point(one) for number, one in enumerate(points)},
            "histograms": {
                "values": {"bins": 7},
                "slopes": {"of": "gradient", "bins": 5, "region": self.ball(self.size / 2 + 0.002)},
                "around": {"of": "distance", "center": self.frame.point(self.hole), "bins": 4},
            },
        }
