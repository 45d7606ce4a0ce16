name: clients
config-version: 2
profile: clients

flags:
  send_anonymous_usage_stats: false
