"""The new shop, a WSGI application. An order's id is a UUID, so that nobody can guess another's."""

import json
import sqlite3
import sys
import uuid
from contextlib import closing
from http import HTTPStatus
from wsgiref.simple_server import make_server

DISCOUNT_FROM = 12
NOT_FOUND = HTTPStatus.NOT_FOUND, {"error": "not found"}


def list_products(db):
    return HTTPStatus.OK, [dict(row) for row in db.execute("SELECT sku, name, cents FROM products ORDER BY sku")]


def place_order(db, text):
    try:
        wanted = json.loads(text)
    except ValueError:
        wanted = None
    match wanted:
        case {"sku": str(sku), "quantity": int(quantity)} if quantity >= 1 and quantity is not True:
            product = db.execute("SELECT * FROM products WHERE sku = ?", [sku]).fetchone()
        case _:
            return HTTPStatus.BAD_REQUEST, {"error": "give a sku and a quantity"}
    if not product or product["stock"] < quantity:
        return HTTPStatus.CONFLICT, {"error": "not in stock"}
    cents = product["cents"] * quantity
    cents -= cents // 10 if quantity >= DISCOUNT_FROM else 0
    order = {"id": str(uuid.uuid4()), "state": "open", "sku": sku, "quantity": quantity, "cents": cents}
    db.execute("INSERT INTO orders VALUES (:id, :sku, :quantity, :cents, :state)", order)
    db.execute("UPDATE products SET stock = stock - :quantity WHERE sku = :sku", order)
    return HTTPStatus.CREATED, order


def cancel_order(db, order):
    if order["state"] == "open":
        db.execute("UPDATE orders SET state = 'cancelled' WHERE id = :id", order)
        db.execute("UPDATE products SET stock = stock + 1 WHERE sku = :sku", order)
    return HTTPStatus.OK, order | {"state": "cancelled"}


def route(db, method, path, text):
    match method, path.split("/")[1:]:
        case "GET", ["products"]:
            return list_products(db)
        case "POST", ["orders"]:
            return place_order(db, text)
        case "GET" | "DELETE", ["orders", order_id]:
            if row := db.execute("SELECT * FROM orders WHERE id = ?", [order_id]).fetchone():
                return cancel_order(db, dict(row)) if method == "DELETE" else (HTTPStatus.OK, dict(row))
    return NOT_FOUND


def application(request, start_response):
    text = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
    with closing(sqlite3.connect("shop.db")) as db, db:
        db.row_factory = sqlite3.Row
        status, body = route(db, request["REQUEST_METHOD"], request["PATH_INFO"], text)
    location = [("Location", f"/orders/{body['id']}")] if status == HTTPStatus.CREATED else []
    start_response(f"{status.value} {status.phrase}", [("Content-Type", "application/json"), *location])
    return [json.dumps(body).encode()]


if __name__ == "__main__":
    make_server("127.0.0.1", int(sys.argv[1]), application).serve_forever()
