name: entities
config-version: 2
profile: entities

flags:
  send_anonymous_usage_stats: false
