openapi: 3.0.3
info: { title: Shop, version: "1" }
paths:
  /products:
    get:
      responses: { "200": { description: All products } }
  /orders:
    post:
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [sku, quantity]
              properties:
                sku: { type: string, enum: [TEA-250, POT-1L] }
                quantity: { type: integer, minimum: 1, maximum: 30, example: 2 }
      responses:
        "201":
          description: The order
          content:
            application/json:
              schema: { type: object, properties: { id: { type: string } } }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      responses: { "200": { description: The order } }
    delete:
      responses: { "200": { description: The cancelled order } }
