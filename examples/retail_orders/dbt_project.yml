name: retail_orders
config-version: 2
profile: retail_orders

flags:
  send_anonymous_usage_stats: false
