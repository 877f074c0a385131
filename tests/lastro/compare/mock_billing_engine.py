"""A mock batch engine that emits the invoices in its scenario. A test's workspace gets a copy of this file."""

import numpy as np

from lastro.lab import Batch, Description, Field, Frame, Schemas, Tuning

FIELDS = {"number": Field("number"), "customer": Field("text"), "total": Field("decimal"), "due": Field("date")}


class Billing:
    finished = True
    gauges, vocabularies = {"rate": Field("decimal")}, {}

    def describe(self):
        tunings, records = [Tuning("production", real=True)], {"invoice": ("number",)}
        return Description("billing", "2", Frame(None), tunings, {"invoice": FIELDS}, True, records=records)

    def schemas(self):
        return Schemas({}, {})

    def prepare(self, report):
        pass

    def plan(self, request):
        self.canonical = request
        return self

    def start(self, kinds):
        self.batches = []
        return self

    def step(self, commands):
        rows = self.canonical.setup["invoices"]
        columns = {name: np.array([row[at] for row in rows], object) for at, name in enumerate(FIELDS)}
        self.batches = [Batch("invoice", columns)] if rows else []

    def take_events(self):
        return self.batches

    def read_gauges(self, names):
        return ["12.50" for _ in names]

    def state_hash(self):
        return None

    def close(self):
        pass
