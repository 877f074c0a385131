"""The old shop. Orders are numbered from 1001."""

import json
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

db = sqlite3.connect("shop.db", isolation_level=None)
db.row_factory = sqlite3.Row


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body, location=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body, indent=1).encode())

    def find_order(self):
        before, found, number = self.path.partition("/orders/")
        return db.execute("SELECT * FROM orders WHERE id = ?", [number]).fetchone() if found and not before else None

    def do_GET(self):
        if self.path == "/products":
            self.answer(200, [dict(row) for row in db.execute("SELECT sku, name, cents FROM products ORDER BY sku")])
        elif order := self.find_order():
            self.answer(200, dict(order))
        else:
            self.answer(404, {"error": "not found"})

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/orders":
            return self.answer(404, {"error": "not found"})
        try:
            wanted = json.loads(text)
            sku, quantity = wanted["sku"], wanted["quantity"]
        except (ValueError, KeyError, TypeError):
            sku = quantity = None
        if type(sku) is not str or type(quantity) is not int or quantity < 1:
            return self.answer(400, {"error": "give a sku and a quantity"})
        product = db.execute("SELECT * FROM products WHERE sku = ?", [sku]).fetchone()
        if not product or product["stock"] < quantity:
            return self.answer(409, {"error": "not in stock"})
        cents = product["cents"] * quantity
        if quantity >= 12:
            cents -= cents // 10
        number = str(1001 + db.execute("SELECT count(*) FROM orders").fetchone()[0])
        db.execute("INSERT INTO orders VALUES (?, ?, ?, ?, 'open')", [number, sku, quantity, cents])
        db.execute("UPDATE products SET stock = stock - ? WHERE sku = ?", [quantity, sku])
        order = {"id": number, "sku": sku, "quantity": quantity, "cents": cents, "state": "open"}
        return self.answer(201, order, f"/orders/{number}")

    def do_DELETE(self):
        order = self.find_order()
        if not order:
            return self.answer(404, {"error": "not found"})
        if order["state"] == "open":
            db.execute("UPDATE orders SET state = 'cancelled' WHERE id = ?", [order["id"]])
            db.execute("UPDATE products SET stock = stock + ? WHERE sku = ?", [order["quantity"], order["sku"]])
        return self.answer(200, {**order, "state": "cancelled"})


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
