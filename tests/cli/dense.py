"""A small random body, as a case and as matrices that numpy can solve exactly."""

import itertools

import numpy as np
from running import Case, Runner

CONTACT = 0.3
FIXED, FILM, AMBIENT, FLUX, POWER_DENSITY = 0.7, 0.8, 0.2, 0.1, 0.25


class DenseBody:
    """Two anisotropic materials with a contact, and voids; periodic along y. x_min is fixed, the
    voids are cooled, z_max has a flux and the first material a source.

    Its cells obey `capacity * dT/dt = gain - matrix @ T`."""

    def __init__(self, run: Runner, cells: tuple[int, int, int], growth: float) -> None:
        random = np.random.default_rng(sum(cells))
        labels = random.choice(np.arange(3, dtype=np.uint8), cells, p=[0.1, 0.5, 0.4])
        labels[0, 0, 0], labels[-1, -1, -1], labels[0, -1, -1] = 1, 2, 0
        conductivity = np.array([[0, 0, 0], [1, 2, 0.5], [30, 10, 20]])
        capacity = np.array([0, 1, 3])
        widths = [n * growth ** np.arange(n) / np.sum(growth ** np.arange(n)) for n in cells]
        self.solid = labels > 0
        number = np.cumsum(self.solid).reshape(cells) - 1
        volume = np.einsum("i,j,k->ijk", *widths)
        self.capacity = (volume * capacity[labels])[self.solid]
        self.gain = (POWER_DENSITY * volume * (labels == 1))[self.solid]
        self.matrix = np.zeros((len(self.gain),) * 2)

        def half(cell: tuple[int, ...], axis: int) -> float:
            return widths[axis][cell[axis]] / 2 / conductivity[labels[cell], axis]

        faces = itertools.product(map(tuple, np.argwhere(self.solid)), range(3), (-1, 1))
        for cell, axis, way in faces:
            own, area = number[cell], volume[cell] / widths[axis][cell[axis]]
            other = (*cell[:axis], (cell[axis] + way) % cells[axis], *cell[axis + 1 :])
            weight = 0.0
            if axis != 1 and not 0 <= cell[axis] + way < cells[axis]:
                weight = area / half(cell, axis) if (axis, way) == (0, -1) else 0
                self.gain[own] += weight * FIXED + (area * FLUX if (axis, way) == (2, 1) else 0)
            elif labels[other] == 0:
                weight = area / (half(cell, axis) + 1 / FILM)
                self.gain[own] += weight * AMBIENT
            else:
                contact = CONTACT if labels[other] != labels[cell] else 0
                weight = area / (half(cell, axis) + half(other, axis) + contact)
                self.matrix[own, number[other]] -= weight
            self.matrix[own, own] += weight

        self.start = random.random(cells)
        self.case: Case = {
            "grid": {
                name: {"edges": [0, n], "cells": [n], "growth": [growth]}
                for name, n in zip("xyz", cells, strict=True)
            }
            | {"periodic": ["y"]},
            "materials": {
                name: {"conductivity": conductivity[i].tolist(), "heat_capacity": int(capacity[i])}
                for i, name in ((1, "a"), (2, "b"))
            },
            "geometry": [
                {"image": run.save("labels", labels.T) | {"labels": {0: "void", 1: "a", 2: "b"}}}
            ],
            "contacts": [{"between": ["a", "b"], "resistance": CONTACT}],
            "initial": run.save("start", self.start.T),
            "boundaries": [
                {"faces": "void", "convection": {"h": FILM, "ambient": AMBIENT}},
                {"faces": "x_min", "fixed": FIXED},
                {"faces": "z_max", "flux": FLUX},
            ],
            "sources": [{"region": "a", "power_density": POWER_DENSITY}],
        }

    def steady(self) -> np.ndarray:
        return np.linalg.solve(self.matrix, self.gain)

    def at(self, time: float) -> np.ndarray:
        root = np.sqrt(self.capacity)
        rates, modes = np.linalg.eigh(self.matrix / root / root[:, None])
        amplitudes = modes.T @ (root * (self.start[self.solid] - self.steady()))
        return self.steady() + modes @ (amplitudes * np.exp(-rates * time)) / root

    def error(self, field: np.ndarray, expected: np.ndarray) -> float:
        return np.abs(field.T[self.solid] - expected).max()
