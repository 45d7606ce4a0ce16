name: invoices
config-version: 2
profile: invoices

flags:
  send_anonymous_usage_stats: false
