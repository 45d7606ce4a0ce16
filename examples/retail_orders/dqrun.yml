feeds:
  orders:
    data_source: Orders
    files: landing/orders_*.csv
    format:
      header: false
    # All text, so that a bad value fails a rule and is marked in its field, instead of being rejected with its record.
    columns:
      order_date: text
      store: text
      zip: text
      order_id: text
      product: text
      category: text
      quantity: text
      amount: text
scripts:
  product_cap:
    command: [python3, scripts/product_cap.py]
    timeout_seconds: 60
