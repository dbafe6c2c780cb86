-- The source database of docker-compose.yml. It keeps PostgreSQL's default replica identity:
-- Afterimage restores the before-images that Debezium then leaves out.
CREATE TABLE customers (
  customer_id integer PRIMARY KEY,
  email       text NOT NULL,
  tier        text DEFAULT 'basic'
);

CREATE TABLE orders (
  order_id    integer PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES customers,
  status      text NOT NULL,
  total       numeric(10, 2) NOT NULL,
  placed_at   timestamptz NOT NULL DEFAULT now()
);

INSERT INTO customers VALUES
  (101, 'c101@example.com', 'gold'),
  (102, 'c102@example.com', 'basic'),
  (103, 'c103@example.com', NULL);

INSERT INTO orders (order_id, customer_id, status, total) VALUES
  (17, 101, 'packed', 40.00),
  (18, 102, 'placed', 12.50);
